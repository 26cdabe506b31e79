/* Lua runs a script that sorts, matches text, walks trees, calls methods and compiles code. */
#include <lauxlib.h>
#include <lua.h>
#include <lualib.h>

#include "driver.h"

static const char script[] =
    "local timed = ...\n"
    "local size = timed and {words = 5000, depth = 9, steps = 9000, jobs = 900, terms = 300}\n"
    "                   or {words = 2500, depth = 11, steps = 5000, jobs = 2000, terms = 700}\n"
    "local words = {}\n"
    "for i = 1, size.words do words[i] = word() .. below(timed and 300 or 20) end\n"
    "local text, counts, keys = table.concat(words, ' '), {}, {}\n"
    "for each in text:gmatch('[%w_]+') do counts[each] = (counts[each] or 0) + 1 end\n"
    "for key in pairs(counts) do keys[#keys + 1] = key end\n"
    "table.sort(keys, function(a, b)\n"
    "  if counts[a] ~= counts[b] then return counts[a] > counts[b] end\n"
    "  return a < b\n"
    "end)\n"
    "local sum = #text:gsub('_(%a)', string.upper) + counts[keys[1]]\n"
    "local function grow(depth)\n"
    "  if depth == 0 then return {value = below(100)} end\n"
    "  return {left = grow(depth - 1), right = grow(depth - 1)}\n"
    "end\n"
    "local function total(node) return node.value or total(node.left) + total(node.right) end\n"
    "sum = sum + total(grow(size.depth))\n"
    "local Body = {}\n"
    "Body.__index = Body\n"
    "function Body:move(dt)\n"
    "  self.speed = self.speed - self.place * dt\n"
    "  self.place = self.place + self.speed * dt\n"
    "  return math.abs(self.place)\n"
    "end\n"
    "local body, sieve = setmetatable({place = 1.0, speed = below(9) / 2}, Body), {}\n"
    "for i = 2, size.steps do\n"
    "  sum = sum + math.floor(body:move(0.01) * 10) + (i * i >> 3) % 7\n"
    "  if not sieve[i] then for j = i * 2, size.steps, i do sieve[j] = true end end\n"
    "end\n"
    "for job in coroutine.wrap(function()\n"
    "  for i = 1, size.jobs do coroutine.yield(('%s:%d'):format(words[i], i)) end\n"
    "end) do sum = sum + job:find(':', 1, true) + job:byte(-1) end\n"
    "local code = {'local x = 1'}\n"
    "for i = 1, size.terms do\n"
    "  code[i + 1] = ('if x > %d then x = x // 2 else x = x * 3 + %d end'):format(below(999), i)\n"
    "end\n"
    "return sum + load(table.concat(code, '\\n') .. ' return x')()\n";

static int push_word(lua_State *lua)
{
    lua_pushstring(lua, random_word());
    return 1;
}

static int push_below(lua_State *lua)
{
    lua_pushinteger(lua, random_below((size_t)luaL_checkinteger(lua, 1)));
    return 1;
}

static void run_round(enum shape shape)
{
    lua_State *lua = luaL_newstate();
    luaL_openlibs(lua);
    lua_register(lua, "word", push_word);
    lua_register(lua, "below", push_below);
    if (luaL_loadstring(lua, script) != LUA_OK)
        errx(1, "%s", lua_tostring(lua, -1));
    lua_pushboolean(lua, shape == SHAPE_TIMED);
    if (lua_pcall(lua, 1, 1, 0) != LUA_OK)
        errx(1, "%s", lua_tostring(lua, -1));
    checksum_add((uint64_t)lua_tointeger(lua, -1));
    lua_close(lua);
}

int main(int argc, char **argv)
{
    return drive(argc, argv, run_round, 24);
}
