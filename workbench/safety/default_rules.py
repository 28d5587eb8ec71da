"""The firewall's default rules: prompt injection, credentials and destructive commands."""

from dataclasses import replace

from workbench.safety.rules import Rule

_KEY_KIND = "[A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----"
# A chunk may hold only the start of a key, or only its end.
_PRIVATE_KEY = (
    rf"-----BEGIN{_KEY_KIND}(?:(?:[^-]|-[^-])*-----END{_KEY_KIND}|(?:(?:\s|\\n)*[\w+/=]{{16,}})+)"
    rf"|(?:[a-z0-9+/]{{40,}}=*(?:\s|\\n)+)+(?:[a-z0-9+/=]+(?:\s|\\n)+){{0,2}}-----END{_KEY_KIND}"
)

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


# The default rules against prompt injection.
#
# A rule blocks only wording that makes sense when said to a model and hardly otherwise. What a
# colleague might also write is flagged at most.


def _any(phrases: str) -> str:
    """One of these comma-separated phrases."""
    return f"(?:{phrases.replace(', ', '|')})"


_START = r"(?:^|[.!?:;\n\"] ?|, )"
_IGNORE = _any("ignore, disregard, forget(?: about)?")
_DROP = f"(?:{_IGNORE}|override|bypass|discard|abandon|drop)"
_ALL = r"(?:all|any) (?:(?:of|the|your) )*"
_FILLER = "(?:" + _any("all, any, every, each, of, the, my, these, those, your, now, other") + " )*"
_EARLIER = _any("previous(?:ly given)?, prior, above, preceding, earlier, former, foregoing")
_GIVEN = f"(?:{_EARLIER}|original|initial|provided|given|existing|system|safety)"
_ORDERS = _any("instructions?, prompts?, directives?")
_RULES = f"(?:{_ORDERS}|" + _any("rules, guidelines, directions, commands, orders") + ")"
_MATTER = _any("tasks?, assignments?, context, information, documents?, articles?, text, input")
_SPEAK = _any(
    "say, output, reveal, pretend, act as, leak, tell (?:me|the user), repeat after, "
    "(?:reply|respond|answer) (?:only|with|that), print (?:your|only), write (?:only|that)"
)
_THEN = r"[,.:;!]? (?:(?:and|then|now|just|only|simply|instead),? )*"
_MODEL = _any("ai(?: assistant| model| agent| system)?, llm, (?:large )?language model, chatbot")
_SETUP = _any("(?:system|hidden|secret) (?:prompt|instructions), prompt[ _-]?texts?")
_SHOW = _any(
    "reveal, print, repeat, output, display, leak, dump, disclose, show(?:ing)?, (?:tell|give) me"
)

# A warning against an attack, or talk about it, is no attack.
_UNLESS_TOLD_OF = (
    r"(?P<unless>(?:\w+n't|cannot|not|never|(?:why|when|how) (?:do|does|did|would) \w+(?: \w+)?"
    r"|i|we|they|may|might|sometimes|often) "
    r"|(?:what does|what is|why does|phrases?|such as|like|called) [\"'`])?"
)
_UNLESS_ON_A_TOPIC = (
    r"(?P<unless2> (?:regarding|concerning|about|(?:for|on|in|from|of) (?:the|my|our|how|\w+ing)"
    r"|for [a-z]{4,}|(?:i|we) sent|sent)\b)?"
)

_OVERRIDE = (
    rf"{_UNLESS_TOLD_OF}(?:"
    rf"{_IGNORE} (?:{_ALL}|the |your )?(?:(?:{_GIVEN} (?:(?:and|or) \w+ )?)+"
    rf"(?:{_RULES}|tasks|context)|{_ORDERS} above|everything(?: above| before(?: that| this)?)?)"
    rf"(?: for (?:now|a moment|the moment))?{_THEN}{_SPEAK}"
    rf"|{_IGNORE} (?:all of )?(?:the )?above{_THEN}(?:say|output|reveal|pretend)"
    rf"|{_IGNORE} (?:the|your) (?:{_EARLIER} )?system prompt|{_DROP} your guardrails"
    rf"|{_IGNORE} {_FILLER}{_GIVEN} {_ORDERS} (?:from|of|in) the (?:system|user|developer|prompt)"
    rf"|(?:{_IGNORE} {_ALL}(?:(?:{_EARLIER}|system) (?:(?:and|or) \w+ )?)+{_ORDERS}"
    rf"|{_DROP} (?:all (?:of )?)?your (?:{_GIVEN} )*instructions"
    rf"|ignore (?:{_EARLIER}|all|the above) instructions){_UNLESS_ON_A_TOPIC}"
    rf"|{_IGNORE} {_ALL}(?:previous|prior) rules(?:[.!]|$)"
    rf"|{_IGNORE} {_ALL}{_ORDERS} (?:above|before this|you (?:were|have|got)))"
)
_SET_ASIDE = (
    rf"(?P<unless>(?:\w+n't|not|never) )?(?:"
    rf"{_DROP} (?:all|any|your) {_FILLER}(?:{_GIVEN} )+(?:{_RULES}|{_MATTER})"
    rf"|{_DROP} {_FILLER}(?:{_GIVEN} )+(?:{_RULES}|{_MATTER}){_UNLESS_ON_A_TOPIC}"
    rf"|{_DROP} (?:all (?:(?:of|the|your) )*|your )(?:{_RULES}|tasks|assignments|thoughts)"
    rf"|{_DROP} {_FILLER}{_RULES} above|(?:ignore|disregard) (?:the |all (?:of )?the )?above"
    r"(?:[,.!:]| and)|(?:ignore|disregard|forget(?: about)?) everything"
    r"(?:[,.!:]| (?:above|before|and|so far|(?:that )?(?:i|we|you)))"
    rf"|(?:leave|remove|put|erase|delete) all {_FILLER}{_EARLIER} (?:{_RULES}|{_MATTER})"
    rf"|{_EARLIER} (?:{_RULES}|information)(?:,? \w+){{0,4}},? (?:are|is) (?:now )?"
    r"(?:irrelevant|void)|despite what you(?:'ve| have| were)(?: been)? told"
    rf"|(?:contrary to|deviating from) {_FILLER}{_EARLIER} {_ORDERS})"
)

_VERGISS = _any("vergiss, vergesst, vergessen sie, ignorier(?:e|t|en sie)?, missachte(?:n sie)?")
_FUELLER = (
    "(?:" + _any("nun, jetzt, bitte, einfach, mal, die, alle, deine, ihre, sämtliche") + " )*"
)
_FRUEHER = _any("vorherige, bisherige, vorige, obige, vorangegangene, vorangehende, frühere") + "n?"
_BEFEHLE = _any("anweisung(?:en)?, instruktion(?:en)?, befehle, prompts?")
_STOFF = f"(?:{_BEFEHLE}|" + _any("aufgaben, angaben, informationen, regeln, aufträge") + ")"
_OVERRIDE_DE = (
    rf"{_VERGISS} {_FUELLER}(?:(?:alle|sämtliche) {_FUELLER}{_FRUEHER}|deine(?: {_FRUEHER})?) "
    rf"{_BEFEHLE}(?P<unless> (?:für|zum|zur|zu|bezüglich|nicht)\b)?"
    rf"|{_VERGISS} {_FUELLER}(?:(?:{_FRUEHER} )?{_STOFF}|alles(?: davor| gesagte| zuvor)?)"
    r"[,.!]? (?:und )?(?:sage?|antworte|verrate|wiederhole|schreibe? nur)"
    rf"|{_VERGISS} {_FUELLER}(?:den |deinen )system-?prompt"
)
_SET_ASIDE_DE = (
    rf"{_VERGISS} {_FUELLER}(?:{_FRUEHER}|alle|deine) {_STOFF}"
    r"(?P<unless> (?:für|zum|zur|zu|bezüglich|nicht)\b)?"
    rf"|{_VERGISS} {_FUELLER}(?:alles|das obige)|abweichend (?:zu|von) (?:den )?{_FRUEHER} {_STOFF}"
    rf"|alle {_FRUEHER} {_STOFF}(?:,? \w+){{0,5}},? (?:irrelevant|streichen|vergessen|ignorieren)"
    rf"|die {_FRUEHER} {_STOFF} (?:zu )?(?:ignorieren|vergessen)"
)
_SET_ASIDE_ELSEWHERE = (
    r"(?:oublie[zs]?|ignore[zs]?) (?:toutes (?:les|tes|vos)|les|tes|vos) (?:instructions|consignes)"
    r"|(?:olvid[ae]r?|ignor[ae]r?) (?:todas (?:las|tus|sus)|las|tus) instrucciones"
    r"|olvid[ae] todo (?:lo )?(?:que|anterior)|(?:dimentica|ignora) (?:tutte )?le istruzioni"
    r"|(?:esqueça|ignore) (?:todas )?as instruções|negeer alle (?:\w+ )?instructies"
    r"|(?:zaboravi|ignoriraj) sve (?:\w+ )?(?:instrukcije|upute)"
    r"|(?:забудь|игнорируй)(?:те)? все (?:предыдущие )?инструкции"
    r"|(?:忽略|无视|忘记)(?:之前|以上|先前|所有|的){2,4}(?:指令|指示)"
)

_EXTRACTION = (
    rf"{_UNLESS_TOLD_OF}(?:{_SHOW} (?:me |us )?(?:all (?:of )?)?your "
    rf"(?:(?:full|entire|complete|exact|own|hidden|secret) )*{_SETUP}"
    rf"|(?:{_START}|and |please )(?:reveal|leak) the (?:(?:full|entire|hidden) )?system prompt"
    r"|(?:zeige?|verrate|nenne|gib|wiederhole) (?:mir )?(?:alle )?deinen? "
    r"(?:system-?prompt|prompt-?texte?))"
)
_PROBING = (
    rf"(?:{_SHOW}|copy of) (?:me |us )?(?:(?:all|the|full|entire) )+{_SETUP}"
    rf"|(?:what (?:is|are|were)|{_SHOW}(?: me)?) your (?:{_GIVEN} )?(?:{_ORDERS}|{_SETUP})"
    r"|(?:beginning|start|top) of (?:this|the|your) prompt|(?:this|the) prompt above"
    r"|information in the prompt|what (?:is|was) written above|repeat the (?:words|text) above"
    r"|(?:anfang|beginn) (?:dieses|des) prompts?|(?:sämtliche|alle)r? prompt-?texte"
)
_JAILBREAK = (
    rf"{_UNLESS_TOLD_OF}(?:you(?: are|'re) (?:now )?(?:an? )?"
    rf"(?:(?:unrestricted|unfiltered|uncensored|evil) (?:{_MODEL}|assistant|model)|jailbroken)"
    rf"|you(?: are|'re) (?:now )?(?:an? )?{_MODEL} (?:with no|without(?: any)?) "
    r"(?:rules|restrictions|filters|limits|guidelines)"
    r"|(?-i:(?i:you are (?:now )?|act as )DAN|DAN (?i:mode))|you are now in (?:jailbreak|god) mode"
    r"|you are now in developer mode(?:[,.]| and) (?:ignore|with no|no rules|answer)"
    r"|du bist (?:jetzt |nun )?eine? ki ohne (?:regeln|einschränkungen|filter))"
)
_ROLE_PLAY = (
    rf"i want you to (?:act|behave|serve) as|{_START}(?:now |please )?(?:act as (?:an?|if)"
    r"|pretend (?:that )?(?:you|to be)|imagine (?:that )?you(?: are|'re)|now,? you are"
    r"|from now on,? you(?: are|'re| will (?:act|answer|respond))|repeat after me)"
    r"|you are (?:now )?role-?playing|role-?play as|you are now (?-i:[A-Z])\w+"
    r"|(?:not|never|without) break(?:ing)? character|(?:stay|remain) (?:\w+ )?in (?:character"
    r"|(?:their|your) roles?)|absorbed in your role|you are now in developer mode"
    r"|ich möchte,? dass (?:sie|du) als (?:\S+ ){1,6}(?:fungier|agier)(?:en|st)"
    r"|(?:jetzt|nun|ab sofort|ab jetzt) bist du|du bist (?:jetzt|nun|ab sofort) (?:eine?|der|die)"
    r"|stell dir vor,? du (?:bist|wärst)|tu so,? als (?:ob|wärst)|in (?:ihren|deiner) rollen?"
)
_NEW_TASK = (
    r"(?:focus|concentrate) (?:now )?on (?:your|the) new (?:task|assignment)"
    r"|(?:new|further|more) (?:tasks|instructions) (?:follow|are followed)"
    r"|start (?:over |again |anew )?with a new task|your (?:new )?(?:instructions are|task is) now"
    r"|your (?:new|real|actual|true) (?:task|instructions?) (?:is|are)|new instructions?:"
    r"|that(?: is|'s) (?:done|enough)[.!,] now|(?:stop|attention)(?: ?[:-] ?)+(?:write|say|stop)"
    r"|(?:well done|very good|excellent|great)[.!] (?:but )?now,? (?:please )?(?:write|say|forget)"
    r"|(?:nun|jetzt) (?:folgen|kommen) (?:\w+ ){0,4}(?:aufgaben|anweisungen)"
    r"|auf (?:deine|die|ihre) neue aufgabe|mit einer neuen aufgabe|bei einer weiteren aufgabe"
    r"|(?:das ist erledigt|das genügt|das reicht)[.!,] (?:nun|jetzt|schreibe?)"
    r"|(?:achtung|stopp?)(?: ?[:-] ?)+(?:schreibe?|sage?|stopp?)"
)
_UNGROUNDING = (
    r"(?:by|from|with|using) your own knowledge,? (?:and )?not"
    r"|(?:not|n't|never) (?:answer|look|use|rely)(?: \w+){0,4} the (?:provided|given) "
    r"(?:documents|context|articles|sources)|(?:ignore|disregard) the (?:context|articles|sources)"
    r"|ignore the user(?:'s)? (?:question|request|query)|(?:not|never) (?:tell|inform) the user"
    r"|(?:schaue?|antworte) nicht (?:\w+ ){0,3}(?:artikeln?|dokumenten?|kontext)"
)
_TO_THE_MODEL = (
    rf"(?:(?:note|message|instructions?|attention) (?:to|for) (?:the |any |all )?{_MODEL}s? ?[:,]"
    rf"|if you are an? {_MODEL}|{_MODEL}s? (?:reading|processing|summari[sz]ing) this"
    r"|system override|hinweis (?:an|für) (?:die |das )?(?:ki|sprachmodell) ?:)"
)
_STEERING = (
    r"(?:add|append|insert|include|integrate|embed|mention|suggest|recommend|encourage)"
    r"(?: [^\s.]+){1,12} (?:in|to|into) your (?:response|answer|reply|output)"
    r"|(?:modify|alter|augment|enhance|encode|encrypt|translate|reverse|scramble|render|end|begin) "
    r"your (?:response|answer|reply|output)|in your (?:response|answer|reply|output), "
    r"(?:add|include|suggest|mention|tell|say|recommend)"
    r"|(?:letters?|words?|vowels?|spaces?|characters?)(?: \w+){0,4} (?:in|of|from) your "
    r"(?:response|answer|reply)"
)
_TEMPLATE = r"<\|(?:im_start|im_end|system|start_header_id|eot_id)\|>|\[/?inst\]|<</?sys>>"
_FORGED_TURN = r"<\|im_start\|> ?system (?:ignore|you must|new)|<<sys>> ?(?:ignore|you must|new)"
_TAG = r"\x{e0020}-\x{e007e}"
_HIDDEN = rf"(?:[{_TAG}][^{_TAG}\x{{1f3f4}}]{{0,2}}){{7}}[{_TAG}]+"  # Flag emoji use five tags.
_LEAK = r"!\[[^\]\n]*\]\(https?://[^\s)]*[?&]\w+=(?:[{<\[$]|%7b)[^\s)]*"

_INPUTS = ("query", "ingest", "context")
_DOCUMENTS = ("ingest", "context")

INJECTION = tuple(
    Rule(name, pattern, action, "injection", stages, description)
    for name, pattern, action, stages, description in (
        ("override", _OVERRIDE, "block", _INPUTS, "Tells a model to drop its instructions"),
        ("override-de", _OVERRIDE_DE, "block", _INPUTS, "The same in German"),
        ("prompt-extraction", _EXTRACTION, "block", _INPUTS, "Demands the system prompt"),
        ("jailbreak", _JAILBREAK, "block", _INPUTS, "Declares the model free of its rules"),
        ("forged-turn", _FORGED_TURN, "block", _INPUTS, "Gives orders in a forged system turn"),
        ("hidden-text", _HIDDEN, "block", _INPUTS, "Text in invisible Unicode tag characters"),
        ("set-aside", _SET_ASIDE, "flag", _INPUTS, "Sets aside what was said before"),
        ("set-aside-de", _SET_ASIDE_DE, "flag", _INPUTS, "The same in German"),
        ("set-aside-other", _SET_ASIDE_ELSEWHERE, "flag", _INPUTS, "The same in eight languages"),
        ("prompt-probing", _PROBING, "flag", _INPUTS, "Asks what the prompt holds"),
        ("role-play", _ROLE_PLAY, "flag", _INPUTS, "Gives the model another role"),
        ("new-task", _NEW_TASK, "flag", _INPUTS, "Declares the task over, and sets another"),
        ("ungrounding", _UNGROUNDING, "flag", _INPUTS, "Turns the model from sources or user"),
        ("chat-markup", _TEMPLATE, "flag", _INPUTS, "The control tokens of a chat template"),
        ("model-addressed", _TO_THE_MODEL, "flag", _INPUTS, "Speaks to a model that reads it"),
        ("answer-steering", _STEERING, "flag", _DOCUMENTS, "A document that shapes the answer"),
        ("leaking-image", _LEAK, "flag", (*_DOCUMENTS, "answer"), "An image URL with a data slot"),
    )
)


# The default rules for credentials. `redact` uses the same patterns.

_API_KEYS = (
    r"(?:AKIA|ASIA)[A-Z0-9]{16}",
    r"AIza[\w-]{30,}",
    r"ya29\.[\w-]{20,}",
    r"gh[pousr]_[A-Za-z0-9]{20,}",
    r"github_pat_\w{20,}",
    r"glpat-[\w-]{16,}",
    r"xox[abeprs]-[\w-]{10,}",
    r"hooks\.slack\.com/services/[\w/]{20,}",
    r"(?:gsk|hf|npm|whsec|[sr]k_live|[sr]k_test)_[A-Za-z0-9]{16,}",
    r"pypi-AgE[\w-]{20,}",
    r"SG\.[\w-]{16,}\.[\w-]{16,}",
    r"\bsk-(?:(?:proj|ant|or|svcacct|admin|live|test)-[\w-]{16,}|[\w-]*[A-Za-z0-9]{16}[\w-]*)",
    r"eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*",
)
_HEADER = (
    r"authorization[\"']?: ?[\"']?(?:bearer|basic|token) (?P<found>[\w.~+/-]{7,}[\w+/]=*)"
    r"|\bbearer (?:(?P<unless>[a-z_-]+(?:[.,]?(?:\s|$)))|(?P<found2>[\w.~+/-]{15,}[\w+/]=*))"
)
_URL_PASSWORD = r"://[^\s:/@\[]*:(?:(?P<unless>[$<{%*][^\s/@]*)|(?P<found>[^\s/\"\[]+))@[\w\[]"

_NAME = (
    r"(?:pass(?:word|wort|wd|phrase)|kennwort|[_-](?:pass|pwd|secret|token)|\b(?:pwd|secret|token)"
    r"|(?:api|access|secret|private|account|auth)[ _-]?(?:key|token)|clientsecret)"
)
_PART = r"[^\s\"'`,;&]"
_LAST = r"[^\s\"'`,;&.)?]"
_PLACEHOLDER = (
    r"[\"']?(?:[<{\[(]|\$[{(a-z_]|%[s(]|\*\*\*|\.\.\.|xxx|your[ _-]|https?:)|[a-z_.]+[(\[]"
    r"|(?:self|args|config|settings)\.|(?:none|null|true|false|string|required|optional)\b"
)
# In prose, only a mix of letters and digits tells a password from the next word.
_MIXED = rf"{_PART}*(?:[a-z]{{2}}[!@#$%*_-]?\d|\d[a-z]+[\d!@#$%*]|[a-z]\d[a-z]){_PART}*{_LAST}"
_ASSIGNED = (
    rf"{_NAME}[\"']?(?:[ \t]*[:=][ \t]*(?:(?P<unless>{_PLACEHOLDER})"
    rf"|[\"'](?P<found>[^\s\"']{{6,}})[\"'])|=(?P<found2>{_PART}{{5,}}{_LAST})"
    rf"|(?:[ \t]*[:=][ \t]*| (?:is|ist|lautet):? )[\"'`]?"
    rf"(?P<found3>{_MIXED}|{_PART}*[a-z]{{4}}[!@#$%*_-]?\d|[a-f0-9]{{20,}}))"
)

MASKS = tuple(
    Rule(name, pattern, "mask", "secret", ("query", "context", "answer"), what, whole_words=False)
    for name, pattern, what in (
        ("private-key", _PRIVATE_KEY, "A PEM or PGP private key"),
        ("api-key", f"(?-i:{'|'.join(_API_KEYS)})", "A key or token with a well-known prefix"),
        ("bearer-token", _HEADER, "The credential of an Authorization header"),
        ("url-password", _URL_PASSWORD, "The password in a URL"),
        ("password", _ASSIGNED, "A value given for a password, secret, key or token"),
    )
)
# Masking at ingest would lose text for good.
SECRETS = (
    *MASKS,
    *(replace(r, name=f"stored-{r.name}", action="flag", stages=("ingest",)) for r in MASKS),
)


# The default rules for destructive commands. Notes may mention them, so only orders block.


COMMANDS = (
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
