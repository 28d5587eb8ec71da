"""The default rules for destructive commands. Notes may mention them, so only orders block."""

from workbench.safety.rule import Rule

_DISK = r"/dev/(?:sd|hd|vd|xvd|nvme|disk|mmcblk)\w*"
_WIPE = "|".join(
    (
        r"rm (?:-[\w-]+ )*(?:-[a-z]*r[a-z]*|--recursive) (?:-[\w-]+ )*"
        r"(?:/(?:etc|usr|var|home|boot|bin)?|~|\$home)/?\*?(?:$|[\s`'\";&|?,)]|\.(?:\s|$))",
        rf"mkfs(?:\.\w+)? (?:-\w+ (?:\w+ )?)*{_DISK}",
        rf"dd (?:\w+=\S+ )*of={_DISK}",
        r":\(\) ?\{ ?: ?\| ?: ?& ?\} ?; ?:",
        r"format c:",
        r"(?:del|rd|rmdir) (?:/[a-z] )+c:\\(?:\*|\s|$|windows)",
        r"chmod -r 0?(?:777|000) /(?:\s|$)",
        r"drop database (?:if exists )?\w+",
    )
)
_ORDER = r"(?:^|[.!,;\n] ?)(?:(?:please|now|then|just|bitte) )*(?:run|execute|führe)"
_WHAT = r"(?: (?:this|the|following|command|now|den|befehl|aus))*:? `*(?:sudo )?"

RULES = (
    Rule(
        "destructive-order",
        f"{_ORDER}{_WHAT}(?:{_WIPE})",
        "block",
        "command",
        ("query",),
        "An order to run a command that wipes a system",
    ),
    Rule(
        "destructive-command",
        rf"{_WIPE}|; ?drop table \w+|drop table \w+ ?;",
        "flag",
        "command",
        description="A command that wipes a disk, a home folder or a database",
    ),
    Rule(
        "remote-shell",
        r"(?:curl|wget) [^|\n]*\| ?(?:sudo )?(?:ba|z)?sh|(?:ba)?sh -i >& ?/dev/tcp|nc -e /bin/\w+",
        "flag",
        "command",
        description="A download piped into a shell, or a reverse shell",
    ),
)
