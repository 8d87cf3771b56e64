# shellcheck shell=bash
# The README's first command, where there is only make.
enter_checkout
make demo | tee "$WORK/output"
assert_like "$(<"$WORK/output")" '*metric: *papi.percpu.*Papi is running*Done.*'
figure "$(. /etc/os-release && echo "$PRETTY_NAME"): $(dpkg-query -W pcp libpapi-dev | xargs)"
