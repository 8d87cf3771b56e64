%global selinuxtype targeted
%global agent_files %{_libexecdir}/pcp/pmdas/hwpapi
%global agent_links %{_localstatedir}/lib/pcp/pmdas/hwpapi
%global selinux_module %{_datadir}/selinux/packages/%{selinuxtype}/hwpapi.pp.bz2

# The DSO is a plugin of PCP's, and no library to link with.
%global __provides_exclude_from ^%{agent_files}/.*\\.so$

Name:           pcp-pmda-hwpapi
Version:        1.2.0
Release:        1%{?dist}
Summary:        Hardware counters from PAPI as Performance Co-Pilot metrics
License:        MIT
# "make rpm" packs it from a checkout.
Source0:        pmdapapi-%{version}.tar.gz

BuildRequires:  bpftool
BuildRequires:  clang
BuildRequires:  gawk
BuildRequires:  gcc
BuildRequires:  make
BuildRequires:  papi-devel
BuildRequires:  pcp
BuildRequires:  pcp-libs-devel
BuildRequires:  libpfm-devel
BuildRequires:  pkgconfig(inih)
BuildRequires:  pkgconfig(jansson)
BuildRequires:  pkgconfig(libbpf) >= 1.0
BuildRequires:  pkgconfig(libcap)
BuildRequires:  pkgconfig(libdw)
Requires:       pcp
Requires(preun): pcp
Requires:       (%{name}-selinux = %{version}-%{release} if selinux-policy-%{selinuxtype})
Suggests:       pcp-gui
Suggests:       pcp-system-tools

%description
This agent serves the events that PAPI knows as papi.* metrics: for the whole
machine, each CPU, and every process, service, container and job. Events are
switched on and off with no restart. Top-down, miss rates, memory traffic,
power and FLOPS have the same names on Intel, AMD and Arm. It comes with the
command "pcp papi", and with views, reports and rules for PCP's tools.

%package selinux
Summary:        SELinux policy module for %{name}
BuildArch:      noarch
BuildRequires:  bzip2
BuildRequires:  checkpolicy
BuildRequires:  policycoreutils
BuildRequires:  selinux-policy-devel
Requires:       pcp-selinux
Requires(post): pcp-selinux
Requires(post): selinux-policy-%{selinuxtype}
%{?selinux_requires}

%description selinux
The rules that the agent needs beyond those of PCP's own policy.

%prep
%autosetup -n pmdapapi-%{version}

%build
%set_build_flags
%make_build BPF=yes LIBDW=yes all build/hwpapi.pp.bz2

%install
%make_install BPF=yes LIBDW=yes prefix=%{_prefix} PCP_PMDAS_DIR=%{_libexecdir}/pcp/pmdas PCP_BINADM_DIR=%{_libexecdir}/pcp/bin
chmod 755 %{buildroot}%{agent_files}/pmda_papi.so
# As for PCP's own agents, the folder in which Install works has links to the files.
install -d %{buildroot}%{agent_links} %{buildroot}%{_sysconfdir}/pcp/papi
ln -sr %{buildroot}%{agent_files}/* %{buildroot}%{agent_links}/
install -m 644 -D build/hwpapi.pp.bz2 %{buildroot}%{selinux_module}

%check
# The tests need root and the kernel's counters.
build/pcp-papi --help

# After the SELinux module is loaded. A pmcd that is not running finds the mark at its next start.
%posttrans
if ! pminfo -f pmcd.pid >/dev/null 2>&1 || ! %{agent_links}/Install </dev/null >/dev/null; then
    touch %{agent_links}/.NeedInstall
fi

%preun
if [ $1 -eq 0 ]; then
    %{agent_links}/Remove </dev/null >/dev/null || :
fi

%post selinux
%selinux_modules_install -s %{selinuxtype} %{selinux_module}

%postun selinux
if [ $1 -eq 0 ]; then
    %selinux_modules_uninstall -s %{selinuxtype} hwpapi
fi

%files
%license LICENSE
%doc README.md CHANGELOG.md docs/*.md docs/*.png docs/*.svg docs/*.c
%{_bindir}/pmdapapi
%{_libexecdir}/pcp/bin/pcp-papi
%{agent_files}/
%{agent_links}/
%ghost %attr(644,root,root) %{agent_links}/.NeedInstall
%dir %{_sysconfdir}/pcp/papi
%ghost %config(noreplace) %attr(644,root,root) %{_sysconfdir}/pcp/papi/papi.conf
%{_mandir}/man1/pcp-papi.1*
%{_mandir}/man1/pmdapapi.1*

%files selinux
%license LICENSE
%{selinux_module}
%ghost %verify(not md5 size mode mtime) %attr(700,root,root) %{_sharedstatedir}/selinux/%{selinuxtype}/active/modules/200/hwpapi

%changelog
* Wed Dec 30 2026 The pmdapapi project <pmdapapi@pmdapapi.invalid> - 1.2.0-1
- CHANGELOG.md has the changes.
