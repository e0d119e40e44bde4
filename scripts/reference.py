"""Makes a Markdown page for each public header, from Doxygen's XML and the examples.

Doxygen gives the declarations, their lines and their comments. A signature is copied from those
lines, since Doxygen's own loses attributes and line breaks. Run it through scripts/reference.
"""

import re
import sys
import textwrap
import xml.etree.ElementTree as xml
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

HEADERS = Path("include/khop")
# A member is left out if it follows this line in its class, or its signature has one of these.
OWN_USE = "// For khop's own use."
INTERNAL = r"detail::\w+\b(?!\()|\bJob\b|using at =|\biterator;"
INTERNAL += r"|\b(facts|fields|with_memory|replace_memory)\("
# Nor are these listed: copies, refusals, deduction guides and specialisations.
UNLISTED = r"= (default|delete);|operator=\(|^(\w+)\(const \2&|\)\s+-> |^template <>"
PROBLEMS: list[str] = []


@dataclass
class Entry:
    line: int
    name: str
    signature: str
    text: str
    members: list["Entry"]


def markdown(node: xml.Element) -> str:
    inner = (node.text or "") + "".join(markdown(part) + (part.tail or "") for part in node)
    forms = {"para": "{}\n\n", "computeroutput": "`{}`", "listitem": "- {}\n"}
    forms |= {"itemizedlist": "\n\n{}\n\n", "ndash": "--"}
    return forms[node.tag].format(inner.strip()) if node.tag in forms else inner


def signature(lines: list[str], at: int, kind: str) -> str:
    """The declaration whose name is on a line, up to its body."""
    code = [re.sub(r"\s*//.*|KHOP_HOST_DEVICE |\[\[gnu::\w+]] |, gnu::\w+", "", s) for s in lines]
    while re.search(r"[^;{}:]$|^ *requires ", code[at - 1]) or "NOLINT" in lines[at - 1]:
        at -= 1
    indent = len(code[at]) - len(code[at].lstrip())
    text, depth = "\n".join(line[indent:] for line in code[at:] if line), 0
    ends = {"function": r";|\s\{|\s: ", "class": r";|\s\{"}.get(kind, ";")
    for i, letter in enumerate(text):
        if (
            depth == 0
            and re.match(ends, text[i:])
            and not re.search("requires requires.*$", text[:i])
        ):
            text = text[:i].rstrip()
            break
        depth += (letter in "({") - (letter in ")}")
    if kind in ("concept", "variable") and ("detail::" in text or "{std::" in text):
        text = re.sub(r"(?s)\b(\w+) =\s(?!.*\b(concept|constexpr)\b).*", r"\1 = /* ... */", text)
    return re.sub(r" : (public )?detail::.*", "", text) + ";"


def entries(node: xml.Element, folder: Path, header: Path, lines: list[str]) -> list[Entry]:
    """What a namespace or class declares in one header, in its order."""
    in_class, found = node.get("kind") != "namespace", []
    inner = [*node.findall("innerclass[@prot='public']"), *node.findall("innerconcept")]
    parts = [xml.parse(folder / f"{part.get('refid')}.xml").getroot()[0] for part in inner]
    for part in parts + node.findall("sectiondef/memberdef[@prot='public']"):
        place = part.findall("location")[0].attrib
        if Path(place.get("bodyfile", place["file"])) != header:
            continue
        at, kind = int(place.get("bodystart", place["line"])) - 1, part.attrib["kind"]
        kind = {"struct": "class", "enum": "class", "friend": "function"}.get(kind, kind)
        code = signature(lines, at, kind)
        above = re.split(r"(?m)^ *(?:public:)$|^(?:struct|class) ", "\n".join(lines[:at]))[-1]
        internal = in_class and (OWN_USE in above or re.search(INTERNAL, code))
        name = part.findtext("name") or part.findtext("compoundname", "")
        if internal or re.search(UNLISTED, code) or name.endswith(">"):
            continue
        members = entries(part, folder, header, lines) if part.tag == "compounddef" else []
        for value in part.findall("enumvalue"):
            label = value.findtext("name", "")
            members.append(Entry(at, label, label, comment(value), []))
        found.append(Entry(at, name.split("::")[-1], code, comment(part), members))
    merged: list[Entry] = []
    for entry in sorted(found, key=lambda entry: entry.line):
        # An overload on the next line shares a comment, and so does `end` with `begin`.
        last = merged[-1] if merged and not entry.text else None
        if last and (entry.name == "end" or (last.name, last.line + 1) == (entry.name, entry.line)):
            last.signature += "\n" + entry.signature
        else:
            merged.append(entry)
    return merged


def comment(node: xml.Element) -> str:
    parts = node.findall("briefdescription") + node.findall("detaileddescription")
    return re.sub(r"\s*\n\n\s*", "\n\n", "".join(map(markdown, parts)).strip())


def section(entry: Entry, header: Path, scope: str) -> str:
    """Members that take one line and one paragraph go into a table, and the others follow."""
    for each in [entry, *entry.members]:
        if not each.text:
            PROBLEMS.append(f"{header}:{each.line + 1}: {each.name} has no comment")
    short = [m for m in entry.members if not m.members and "\n" not in m.signature + m.text]
    rows = [f"| `{m.signature.rstrip(';')}` | {m.text} |\n" for m in short]
    table = "| Member | Meaning |\n|---|---|\n" + "".join(rows) + "\n" if rows else ""
    rest = sections([m for m in entry.members if m not in short], header, f"{scope}{entry.name}::")
    return f"```cpp\n{entry.signature}\n```\n\n{entry.text}\n\n{table}{rest}"


def sections(listed: list[Entry], header: Path, scope: str = "") -> str:
    """Consecutive overloads share a title."""
    return "".join(
        f"{'###' if scope else '##'} `{scope}{name}`\n\n"
        + "".join(section(entry, header, scope) for entry in overloads)
        for name, overloads in groupby(listed, lambda entry: entry.name)
    )


def main(folder: Path, out: Path) -> None:
    khop = xml.parse(folder / "namespacekhop.xml").getroot()[0]
    source = Path("docs/reference/examples.cpp").read_text() + "\n// "
    examples = re.findall(r"(?ms)^(?:// # (.*?)\n\n)?// khop/(\S+)\n(.*?)\n\n(?=// )", source)
    pages = {name: re.sub(r"\.\w+$", ".md", name.replace("/", "-")) for _, name, _ in examples}
    public = {str(p.relative_to(HEADERS)) for p in HEADERS.rglob("*.*") if "detail" not in p.parts}
    PROBLEMS.extend(f"{name} has no example" for name in public - pages.keys())
    lines = {name: (HEADERS / name).read_text().splitlines() for name in pages}
    listed = {name: entries(khop, folder, HEADERS / name, lines[name]) for name in pages}
    homes = {e.name: pages[name] for name in reversed(pages) for e in listed[name]}

    def link(match: re.Match[str]) -> str:
        """A word with an underscore is code, and a link if some page declares it."""
        word = match[1] or match[2]
        if word in homes and "_" in word:
            return f"[`{word}`]({homes[word]}#{word})"
        return f"`{match[2]}`" if match[2] else match[0]

    def write(page: str, text: str) -> None:
        words = r"(?ms)```.*?```|^#.*?$|\]\(.*?\)|`(\w+)`|`.*?`|\b([a-z][\w:]*(?:_|::)\w+)"
        note = "<!-- Generated from the headers by scripts/reference. -->\n"
        (out / page).write_text(note + re.sub(words, link, text).rstrip() + "\n")

    out.mkdir(exist_ok=True)
    index = textwrap.dedent("""\
        # Reference

        There is a page for each public header, and every name is in the namespace `khop`.
        The examples are compiled from [examples.cpp](examples.cpp).
        """)
    for topic, name, example in examples:
        opener = lines[name][: lines[name].index("#pragma once")]
        summary = " ".join(s.lstrip("/ ") for s in opener if "@file" not in s)
        index += f"\n## {topic}\n\n| Header | Purpose |\n|---|---|\n" if topic else ""
        index += f"| [`{name}`]({pages[name]}) | {summary.split('. ')[0].rstrip('.')}. |\n"
        top = f"# `<khop/{name}>`\n\n{summary}\n\n```cpp\n{example}\n```\n\n"
        write(pages[name], top + sections(listed[name], HEADERS / name))
    write("README.md", index)
    sys.exit("\n".join(dict.fromkeys(PROBLEMS)) or None)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
