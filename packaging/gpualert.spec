# Slurm loads only plugins of its own release, so the package is tied to the one that it is built
# with. Where its headers are not installed yet, give it: --define 'slurm_release 24.11'.
#
#   --with ohpc                          for OpenHPC's slurm-ohpc and slurm-devel-ohpc
#   --define 'slurm_prefix /opt/slurm'   for a Slurm that is no package; give slurm_release too
%bcond_with ohpc
%global slurm_suffix %{?with_ohpc:-ohpc}%{nil}
%{!?slurm_release:%global slurm_release %(rpm -q --qf '%%{VERSION}' slurm-devel%{slurm_suffix} | grep -oE '^[0-9]+[.][0-9]+' || echo 0)}
%global slurm_next %(echo %{slurm_release} | awk '{printf "%%.2f", $1 + 0.01}')

Name:           gpualert
Version:        1.0.0
Release:        1.slurm%{slurm_release}%{?dist}
Summary:        Slurm plugin that mails why a job ended, where, and what to do
License:        GPL-2.0-or-later
Source0:        %{name}-%{version}.tar.gz

%if 0%{?rhel} == 8
%{!?toolset:%global toolset gcc-toolset-11}
BuildRequires:  %{toolset}-gcc-c++
%else
BuildRequires:  gcc-c++ >= 11
%endif
BuildRequires:  libstdc++-static
BuildRequires:  meson >= 0.58
BuildRequires:  pkgconfig(CLI11)
BuildRequires:  pkgconfig(cairo)
BuildRequires:  pkgconfig(fmt)
BuildRequires:  pkgconfig(gmime-3.0)
BuildRequires:  pkgconfig(libarchive)
BuildRequires:  pkgconfig(libcurl)
BuildRequires:  pkgconfig(libgit2)
BuildRequires:  pkgconfig(nlohmann_json) >= 3.9
BuildRequires:  pkgconfig(re2)
BuildRequires:  pkgconfig(yaml-cpp)
BuildRequires:  pkgconfig(zlib)
BuildRequires:  python3-pyyaml
BuildRequires:  systemd-rpm-macros
%if 0%{?slurm_prefix:1}
%global __requires_exclude ^libslurm
%global __brp_check_rpaths %{nil}
%else
BuildRequires:  (slurm-devel%{slurm_suffix} >= %{slurm_release} with slurm-devel%{slurm_suffix} < %{slurm_next})
Requires:       (slurm%{slurm_suffix} >= %{slurm_release} with slurm%{slurm_suffix} < %{slurm_next})
%endif
Requires(post): systemd
Requires(preun): systemd
# libcurl-minimal has no SMTP.
Recommends:     libcurl-full

%description
With "srun --gpualert", a job's owner gets one mail with the root cause, the
rank and node, advice, the logs and the artifacts. The gpualert command also
explains any log, and reports on commands that run without Slurm.

This build is for Slurm %{slurm_release}.

%prep
%autosetup

%build
%{?toolset:. /opt/rh/%{toolset}/enable}
%meson -Dtests=false %{?slurm_prefix:-Dslurm_prefix=%{slurm_prefix}}
%meson_build

%install
%{?toolset:. /opt/rh/%{toolset}/enable}
%meson_install
install -D -m 644 %{buildroot}%{_datadir}/gpualert/config.yaml \
    %{buildroot}%{_sysconfdir}/gpualert/config.yaml
install -d %{buildroot}%{_sysconfdir}/gpualert/rules.d
install -D -m 644 %{buildroot}%{_datadir}/gpualert/plugstack.conf \
    %{buildroot}%{_sysconfdir}/slurm/plugstack.conf.d/gpualert.conf

%post
systemd-sysusers gpualert.conf || :
systemd-tmpfiles --create gpualert.conf || :
%systemd_post gpualert-flush.timer gpualert-recover.timer

%preun
%systemd_preun gpualert-flush.timer gpualert-recover.timer

%postun
%systemd_postun gpualert-flush.timer gpualert-recover.timer

%files
%license LICENSE
%doc docs/*.md
%dir %{_sysconfdir}/gpualert
%dir %{_sysconfdir}/gpualert/rules.d
%dir %{_sysconfdir}/slurm/plugstack.conf.d
%config(noreplace) %{_sysconfdir}/gpualert/config.yaml
%config(noreplace) %{_sysconfdir}/slurm/plugstack.conf.d/gpualert.conf
%{_bindir}/gpualert
%{_libdir}/slurm/gpualert.so
%{_libexecdir}/gpualert/
%{_datadir}/gpualert/
%{_datadir}/bash-completion/completions/gpualert
%{_datadir}/zsh/site-functions/_gpualert
%{_mandir}/man[158]/gpualert*
%{_prefix}/lib/systemd/system/gpualert-*
%{_prefix}/lib/sysusers.d/gpualert.conf
%{_prefix}/lib/tmpfiles.d/gpualert.conf
