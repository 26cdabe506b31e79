/* Duktape compiles and runs JavaScript. Training and timing use different scripts. */
#include <duktape.h>

#include "driver.h"

static const char library[] =
    "function random(n) { seed = seed * 16807 % 2147483647; return seed % n; }"
    "function list(n, make) { var a = []; while (a.length < n) a.push(make(a.length)); return a; }"
    "function word() { return (random(900) + 40).toString(36); }";

static const char orders_and_trees[] =
    "function fib(n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }"
    "function Node(key) { this.key = key; this.left = this.right = null; }"
    "Node.prototype.insert = function (key) {"
    "    var side = key < this.key ? 'left' : 'right';"
    "    if (this[side]) this[side].insert(key); else this[side] = new Node(key);"
    "};"
    "function height(t) { return t ? 1 + Math.max(height(t.left), height(t.right)) : 0; }"
    "function primes(n) {"
    "    var crossed = list(n, function () { return false; }), found = 0;"
    "    for (var i = 2; i < n; i++)"
    "        if (!crossed[i]) { found++; for (var j = i * i; j < n; j += i) crossed[j] = true; }"
    "    return found;"
    "}"
    "var orders = list(150, function (i) { return {id: i, sum: random(999), who: word()}; });"
    "var root = new Node(500);"
    "orders.forEach(function (order) { root.insert(order.sum); });"
    "orders.sort(function (a, b) { return a.sum - b.sum || a.id - b.id; });"
    "var names = JSON.parse(JSON.stringify(orders)).map(function (order) {"
    "    return order.who.replace(/[0-9]+/g, '#').toUpperCase();"
    "});"
    "[fib(15), height(root), primes(2000), names.join(' ')].join();";

static const char words_and_graphs[] =
    "function distance(a, b) {"
    "    var row = list(b.length + 1, function (i) { return i; });"
    "    for (var i = 0; i < a.length; i++) {"
    "        var next = [i + 1];"
    "        for (var j = 0; j < b.length; j++)"
    "            next.push(Math.min(next[j] + 1, row[j + 1] + 1, row[j] + (a[i] == b[j] ? 0 : 1)));"
    "        row = next;"
    "    }"
    "    return row[b.length];"
    "}"
    "function Town() { this.roads = []; this.seen = false; }"
    "Town.prototype.reach = function () {"
    "    if (this.seen) return 0;"
    "    this.seen = true;"
    "    return this.roads.reduce(function (n, town) { return n + town.reach(); }, 1);"
    "};"
    "function moves(n) { return n ? moves(n - 1) + 1 + moves(n - 1) : 0; }"
    "var towns = list(120, function () { return new Town(); });"
    "for (var i = 0; i < 300; i++) towns[random(120)].roads.push(towns[random(120)]);"
    "var text = list(250, word).join(' '), counts = {};"
    "text.split(/ +/).forEach(function (w) { counts[w] = (counts[w] || 0) + 1; });"
    "[distance(text.slice(0, 35), text.slice(-35)), towns[0].reach(), moves(9),"
    " Object.keys(counts).sort(), JSON.stringify(counts)].join();";

static void run_round(enum shape shape)
{
    duk_context *context = duk_create_heap_default();
    duk_push_uint(context, 1 + random_below(1000000));
    duk_put_global_string(context, "seed");
    duk_eval_string_noresult(context, library);
    if (duk_peval_string(context, shape == SHAPE_TIMED ? words_and_graphs : orders_and_trees) != 0)
        errx(1, "%s", duk_safe_to_string(context, -1));
    duk_size_t size;
    const char *result = duk_to_lstring(context, -1, &size);
    checksum_add_bytes(result, size);
    duk_destroy_heap(context);
}

int main(int argc, char **argv)
{
    return drive(argc, argv, run_round, 40);
}
