"""What a command does to files."""

from __future__ import annotations

from rashomon.shell.step import Step

# Programs and builtins that change no file, other than through a redirect.
READERS = frozenset(
    """
    : . [ alias ack ag apropos arch b2sum base32 base64 basename bat bc break cal cat cd cksum clear cloc cmp colordiff
    column comm continue cut date declare delta df diff difft dig dirname dirs disown du echo egrep eza exa exit expand
    export expr false fgrep file fmt fold free getconf getent getopts grep groups hash head help hexdump history host
    hostname id ifconfig info ip jobs join jq kill killall ldd less let local locale locate ls lsb_release lsblk lscpu
    lsof man md5 md5sum mdfind mkdir mktemp more netstat nl nm nproc nslookup numfmt objdump od open otool paste pbcopy
    pbpaste pgrep pidof ping pkill popd printenv printf ps pstree pushd pwd read readelf readlink readonly realpath
    return rev rg rmdir say scc seq set sha1sum sha256sum sha512sum shasum shift shopt sleep source ss stat strings
    sw_vers sync sysctl tac tail test tokei top tput tr trap tree true tty type typeset ulimit umask unalias uname
    uniq unset uptime vm_stat wait wc whereis which who whoami xdg-open xxd yes zcat zgrep
    chmod chown command exec
    """.split()
)
_SYSTEM_FOLDERS = ("/bin/", "/usr/", "/opt/", "/sbin/", "/nix/")


def note_effects(step: Step) -> None:
    """Fill in `effect`, `writes`, `removes` and `stash` from the argv."""
    # A project's own `script/test` or `./install` is not the system's program of that name.
    is_own = step.argv and "/" in step.argv[0] and not step.argv[0].startswith(_SYSTEM_FOLDERS)
    if is_own and not step.elsewhere:
        from rashomon.shell.tools import note_tool

        note_tool(step)
    elif not step.argv or step.program in READERS:
        step.effect = "reads"
    elif step.elsewhere:
        step.effect = "unknown"  # Its paths are not ours, but a container may share the folder.
    elif step.program == "git":
        from rashomon.shell.git import note_git

        note_git(step)
    else:
        from rashomon.shell.writers import note_writer

        note_writer(step)
