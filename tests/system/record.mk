SYSTEM_TESTS += \
	tests/system/test_record_processes.py \
	tests/system/test_record_signals.py \
	tests/system/test_record_code.py \
	tests/system/test_record_linkage.py \
	tests/system/test_record_endings.py \
	tests/system/test_record_events.py \
	tests/system/test_record_hardware.py \
	tests/system/test_record_lookahead.py \
	tests/system/test_record_probe.py \
	tests/system/test_record_stacks.py \
	tests/system/test_record_attach.py \
	tests/system/test_record_long.py \
	tests/system/test_record_ranks.py \
	tests/system/test_record_limits.py \
	tests/system/test_record_errors.py
EXTRA_DIST += tests/system/recording.py tests/workloads/record tests/workloads/bursts
