// Spends its time in a call that only a profile makes Go inline.
package main

import (
	"fmt"
	"time"
)

func mix(x uint64) uint64 {
	for i := 0; i < 8; i++ {
		x = (x^x>>31)*0x9e3779b97f4a7c15 + x>>7 + x<<3 + x>>11 + x<<13 + x>>17
		x = (x^x>>29)*0xbf58476d1ce4e5b9 + x>>5 + x<<9 + x>>19 + x<<21 + x>>23
		x = (x^x>>27)*0x94d049bb133111eb + x>>3 + x<<5 + x>>13 + x<<11 + x>>37
	}
	return x
}

//go:noinline
func batch(x uint64) uint64 {
	for i := 0; i < 100000; i++ {
		x = mix(x) // the hot call
	}
	return x
}

func main() {
	x := uint64(1)
	for start := time.Now(); time.Since(start) < 300*time.Millisecond; {
		x = batch(x)
	}
	fmt.Println(x != 0)
}
