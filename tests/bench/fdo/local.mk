EXTRA_DIST += \
	tests/bench/fdo/programs/driver.h tests/bench/fdo/programs/duktape.c \
	tests/bench/fdo/programs/rapidjson.cc tests/bench/fdo/programs/rapidxml.cc \
	tests/bench/fdo/programs/stb.c tests/bench/fdo/programs/tinyobj.cc \
	tests/bench/fdo/programs/toml.cc
