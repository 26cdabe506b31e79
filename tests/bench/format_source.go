// Parses and prints Go source files, as gofmt does, and indexes their names in JSON.
// Usage: format_source ROUNDS FILE... With CPU_PROFILE set, it writes Go's own profile there.
package main

import (
	"encoding/json"
	"fmt"
	"go/ast"
	"go/parser"
	"go/printer"
	"go/token"
	"hash/crc32"
	"io"
	"os"
	"runtime/pprof"
	"strconv"
)

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func format(path string, output io.Writer) {
	files := token.NewFileSet()
	tree := must(parser.ParseFile(files, path, nil, parser.ParseComments))
	check(printer.Fprint(output, files, tree))
	uses := map[string][]int{}
	ast.Inspect(tree, func(node ast.Node) bool {
		if name, ok := node.(*ast.Ident); ok {
			uses[name.Name] = append(uses[name.Name], files.Position(name.Pos()).Line)
		}
		return true
	})
	check(json.NewEncoder(output).Encode(uses))
}

func main() {
	if path := os.Getenv("CPU_PROFILE"); path != "" {
		check(pprof.StartCPUProfile(must(os.Create(path))))
		defer pprof.StopCPUProfile()
	}
	checksum := crc32.NewIEEE()
	for round := must(strconv.Atoi(os.Args[1])); round > 0; round-- {
		for _, path := range os.Args[2:] {
			format(path, checksum)
		}
	}
	fmt.Println(checksum.Sum32())
}
