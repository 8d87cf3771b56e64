# shellcheck shell=bash
# Archives of the private pmcd, made with our pmlogconf groups, in the folder $ARCHIVES.

ARCHIVE_COUNT=0

# run_logger INTERVAL OPTION...: replaces the shell that it runs in. With PROCESSES set it has hwpapi/processes too.
run_logger() {
    {
        echo "log mandatory on $1 {"
        sed -n 's/^\t\(papi\.\)/\1/p' "$BUILD/pmlogconf" ${PROCESSES:+"$BUILD/pmlogconf.processes"}
        echo '}'
    } >"$WORK/pmlogger.conf"
    PMLOGGER_LOCAL=1 exec pmlogger -U pcp -c "$WORK/pmlogger.conf" -l "$WORK/log/pmlogger.log" "${@:2}" "$ARCHIVE" 3>&-
}

name_next_archive() {
    ARCHIVES=$WORK/log/archives
    ARCHIVE=$ARCHIVES/$((++ARCHIVE_COUNT))
    install -d -o pcp "$ARCHIVES"
}

# One more sample, in an archive of its own.
sample() {
    name_next_archive
    (run_logger '1 hour' -s 1)
}

sample_count() {
    pmdumplog "$ARCHIVE" papi.attached.missed 2>/dev/null | grep -c ' value ' || true
}

has_samples() {
    (($(sample_count) >= $1))
}

# Returns once the logger has written a sample that began after the call.
await_sample() {
    eventually has_samples $(($(sample_count) + 2))
}

# start_logger [INTERVAL]: into a new archive, until stop_logger.
start_logger() {
    name_next_archive
    run_logger "${1:-100 msec}" &
    LOGGER=$!
    WAITING+=("$LOGGER")
    eventually has_samples 1
}

stop_logger() {
    await_sample
    kill "$LOGGER"
    wait "$LOGGER" || true
}

# The bytes of the archive's last sample.
sample_bytes() {
    pmdumplog -s "$ARCHIVE" | awk '/^\[[0-9]+ bytes]/ { size = substr($1, 2) } /papi.attached.missed/ { last = size } END { print last }'
}

# The time of day, as -S and -T take it.
moment() {
    LC_ALL=C date '+@%a %b %d %T.%6N %Y'
}
