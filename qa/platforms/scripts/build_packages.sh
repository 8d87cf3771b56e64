# shellcheck shell=bash
# Leaves this package and the first one in /opt.
enter_checkout
make deb
cp build/deb/pcp-pmda-hwpapi_*.deb /opt/new.deb
make -C ../first deb
cp ../first/build/deb/pcp-pmda-hwpapi_*.deb /opt/first.deb
