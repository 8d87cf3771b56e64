# shellcheck shell=bash disable=SC2034 # pmcd_start reads AGENT_PRELUDE
# A CPU that PAPI knows but has no presets for.
echo 'CPU,some_other_cpu' >/tmp/empty.csv
AGENT_PRELUDE='export PAPI_CSV_EVENT_FILE=/tmp/empty.csv'
pmcd_start
assert_equal "$(pmid papi.system.TOT_INS)" 426.8.50
assert_like "$(pminfo -T papi.system.TOT_INS)" "*generic events, because PAPI has no preset table*"
control enable TOT_INS:u
count_loop 0 200000000 papi.system.TOT_INS__u
assert_near "${COUNTED[0]}" 2e8 5
assert_clean_exit

use_software_presets
pmcd_start
assert_formulas
