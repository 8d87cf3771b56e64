# pmcd with the agent, pmproxy, and nginx to stand in front of it. docs/kubernetes.md says how to build and use it.
# Debian 12, because the pmproxy of Debian 13 (PCP 6.3.8) leaks 1 kB for each series in each scrape.
ARG BASE=debian:bookworm-slim

FROM $BASE AS build
COPY qa/packages /source/qa/packages
RUN /source/qa/packages deb
COPY . /source
RUN make -C /source deb

FROM $BASE AS installed
RUN apt-get -qq update && \
    DEBIAN_FRONTEND=noninteractive apt-get -qq -y --no-install-recommends install passwd pcp nginx
COPY --from=build /source/build/deb/pcp-pmda-hwpapi_*.deb /tmp/agent.deb
COPY kubernetes/image /usr/lib/pmdapapi
RUN /usr/lib/pmdapapi/install /tmp/agent.deb

# One layer, without what the last step has removed.
FROM scratch
COPY --from=installed / /
ENV PATH=/usr/sbin:/usr/bin:/usr/lib/pcp/bin
CMD ["/usr/lib/pmdapapi/agent"]
