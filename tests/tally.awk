# Reads the names of automake's .trs files and totals the single tests in the logs beside them.
# Check and the system tests' harness both end with "Checks: N, Failures: N, Errors: N".
# Also lists the files that cost most, the tests that needed another attempt, and why tests were skipped.
BEGIN {
    COSTLY_SECONDS = 15
}

{
    result_file = $0
    log_file = substr($0, 1, length($0) - length("trs")) "log"
    checks = failures = skips = 0
    while ((getline < log_file) > 0) {
        if (/^CPU time: / && $3 >= COSTLY_SECONDS)
            printf "%4.0f s of CPU time: %s\n", $3, log_file | "sort -rn"
        if (/^Repeating /)
            print log_file ": " $0
        if (sub(/.* \.\.\. skipped /, ""))
            reasons[$0]++
        if (sub(/.*Checks: /, "") && split($0, count, /, [A-Za-z]+: /) >= 3) {
            checks += count[1]
            failures += count[2] + count[3]
            skips += count[4]
        }
    }
    while ((getline < result_file) > 0)
        if ($1 == ":test-result:")
            result = $2
    close(log_file)
    close(result_file)

    passed += checks - failures - skips
    # A program that died or skipped before it could count stands for one test.
    if (result == "SKIP")
        skips += !skips
    else if (result != "PASS")
        failures += !failures
    else
        passed += !checks
    failed += failures
    skipped += skips
}

END {
    close("sort -rn")
    for (reason in reasons)
        printf "%4d skipped: %s\n", reasons[reason], reason
    printf "%d passed, %d failed, %d skipped\n", passed, failed, skipped
}
