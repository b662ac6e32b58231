#!/usr/bin/env bash
# Unpack Cataclysm 0.H, as Debian 13 packages it, into FOLDER, and print the path of its launcher.
# It runs on Debian 12 beside 0.F-3, needs no root, and installs nothing.
set -euo pipefail

if [ $# != 1 ]; then
    echo "usage: $0 FOLDER (outside the checkout; it takes 400 MB)" >&2
    exit 2
fi
mkdir -p "$1"
folder=$(cd "$1" && pwd)
launcher=$folder/cataclysm-0.H

# apt reads its own sources, in either format, and says where this system's release comes from.
mirrors() {
    local codename
    # shellcheck disable=SC1091
    codename=$(. /etc/os-release && echo "$VERSION_CODENAME")
    # shellcheck disable=SC2016
    apt-get indextargets --no-release-info --format '$(RELEASE) $(REPO_URI)' 'Component: main' |
        sed -En "s/^($codename|(old)*stable) //p" | sort -u
}

unpack() {
    work=$(mktemp -d)
    trap 'rm -rf "$work"' EXIT
    cd "$work"
    mkdir -p state/lists/partial none
    for mirror in $(mirrors); do
        echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror trixie main"
    done >trixie.list
    if [ ! -s trixie.list ]; then
        echo "$0: apt's sources name no Debian mirror" >&2
        exit 1
    fi

    # A state of its own keeps apt from changing the system's, or preferring what is installed.
    local options=(
        -qq
        -o "Dir::Etc::SourceList=$work/trixie.list"
        -o "Dir::Etc::SourceParts=$work/none"
        -o "Dir::State=$work/state"
        -o "Dir::State::status=$work/none/status"
        -o "Dir::Cache=$work/state"
        -o "APT::Sandbox::User=$(id -un)"
    )
    apt-get "${options[@]}" update || true # another vendor's source may have no trixie
    # The game needs newer libraries than Debian 12 has, so it gets its own, loader included.
    apt-get "${options[@]}" download cataclysm-dda-curses cataclysm-dda-data \
        libc6 libgcc-s1 libncursesw6 libstdc++6 libtinfo6 zlib1g
    for package in *.deb; do
        dpkg-deb --extract "$package" "$folder"
    done
}

write_launcher() {
    cat >"$launcher" <<'END'
#!/bin/sh
usr=$(dirname "$(readlink -f "$0")")/usr
for loader in "$usr"/lib/*/ld-linux*; do
    exec "$loader" --library-path "$(dirname "$loader")" "$usr/games/cataclysm" \
        --datadir "$usr/share/games/cataclysm-dda/" "$@"
done
END
    chmod +x "$launcher" # last, so that an interrupted run is done again
}

if [ ! -x "$launcher" ]; then
    (unpack) >&2
    write_launcher
fi
echo "$launcher"
