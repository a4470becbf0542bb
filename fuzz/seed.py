#!/usr/bin/env python3
# /// script
# requires-python = ">=3.15"
# ///
"""Fills fuzz/corpus from the samples, and writes a dictionary of the words in them. It needs javac on the PATH."""

import io
import re
import struct
import subprocess
import tempfile
import zipfile
import zlib
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
MANIFEST = b"""Manifest-Version: 1.0\r
Main-Class: Main\r
Premain-Class: Main\r
Launcher-Agent-Class: Main\r
Boot-Class-Path: lib/a%20b.jar lib/\r
 c.jar\r
Can-Redefine-Classes: true\r
\r
Name: Main.class\r
"""
ARGUMENTS = [
    '-cp "a b:lib/*" # comment\n-Dkey="one \\\n  two\\n" -ea:demo... -Xmx64m -Xss1m Main first',
    "--module-path mods --add-modules=ALL-SYSTEM --add-opens java.base/java.lang=ALL-UNNAMED -m app/demo.Main",
    "-XX:+UseSerialGC -XX:MaxDirectMemorySize=1g -Xbootclasspath/a:x -agentlib:jdwp=a=b -Xlog:gc -jar app.jar",
    "--patch-module java.base=x --enable-preview --source 21 -XX:MaxRAMPercentage=50 -verbose:class Main.java",
]
COMMANDS = [
    "event 3\nstep\nnext\nstepi 5\nfinish\nbacktrace\nframe 1\nlocals",
    "break init Library step 9\nbreak load Lib*\nbreak Main:20\nbreakpoints\ncontinue\ndelete 1",
    "break invoke Main.main\nbreak throw *\nwatch Library.calls\nreverse-continue\ngoto 500",
    "reverse-event\nreverse-step 2\nreverse-next\nreverse-finish\nreverse-stepi\ncall",
    "print args[0]\nprint java.lang.System.out\nprint java.lang.Integer.digits[3]\nthreads\nthread main",
    "loaders\nloader app\nclasses *\nclass Main@app\npool Main\ntables java.lang.String",
    "why Library\nwhich Library\norder cost\nfindings\nfilter Lib,Main\nevents load,invoke\njdk on\nhelp",
]


def save(target: str, inputs: list[bytes]) -> None:
    folder = ROOT / "fuzz" / "corpus" / target
    folder.mkdir(parents=True, exist_ok=True)
    for content in inputs:
        (folder / f"seed-{zlib.crc32(content):08x}").write_bytes(content)


def compiled(sources: list[Path], *options: str) -> list[bytes]:
    with tempfile.TemporaryDirectory() as out:
        subprocess.run(["javac", "-J-XX:TieredStopAtLevel=1", "-nowarn", "-d", out, *options, *sources], check=True, capture_output=True)
        return [path.read_bytes() for path in Path(out).rglob("*.class")]


def as_version_49(class_file: bytes) -> bytes:
    """Classes as old as this go to the verifier that infers types."""
    return class_file[:6] + struct.pack(">H", 49) + class_file[8:]


def jar(class_file: bytes, method: int, is_zip64: bool) -> bytes:
    with zipfile.ZipFile(file := io.BytesIO(), "w", method) as archive:
        for name, content in [("META-INF/MANIFEST.MF", MANIFEST), ("Main.class", class_file)]:
            with archive.open(name, "w", force_zip64=is_zip64) as entry:
                entry.write(content)
    return file.getvalue()


def image(name: list[str], content: bytes, compressor: str = "") -> bytes:
    """A jimage with one resource, whose name is its module, parent, base and extension."""
    strings = b"\0" + b"".join(f"{text}\0".encode() for text in [*name, compressor, "(L;)V"])

    def offset(text: str) -> int:
        return strings.index(f"\0{text}\0".encode()) + 1 if text else 0

    stored = content
    if compressor:
        pool = [8, 0, 0, 3, 23, 0xA0 | offset(name[0]), 25, 0xC0, offset("(L;)V"), 0xA2, 0xA0, 0xA1]
        body = zlib.compress(content) if compressor == "zip" else content[:6] + bytes(pool)
        stored = struct.pack("=IQQIiB", 0xCAFEFAFA, len(body), len(content), offset(compressor), -1, 1) + body
    attributes = [*map(offset, name), 0, len(stored) if compressor else 0, len(content)]
    location = b"".join(struct.pack(">BH", kind << 3 | 1, value) for kind, value in enumerate(attributes, 1)) + b"\0"
    header = struct.pack("=7IiI", 0xCAFEDADA, 0x10000, 0, 1, 1, len(location), len(strings), -1, 0)
    return header + location + strings + stored


def main() -> None:
    # A sample with more units needs its own order of compiling.
    mains = sorted(path for path in ROOT.glob("samples/*/app/Main.java") if len([*path.parents[1].iterdir()]) == 1)
    subjects = sorted(ROOT.glob("tests/verifier/subjects/*.java"))
    classes = [each for main in mains for each in compiled(sorted(main.parent.rglob("*.java")), "-g")]
    classes += compiled([*subjects, ROOT / "tests/inspect/subjects/Everything.java"], "-g", "-parameters")
    old = compiled([path for path in subjects if path.stem in ("Base", "Classic")], "--release", "8")
    for target in ("class_file", "explorer", "verifier", "bytecode"):
        save(target, [*classes, *old, *map(as_version_49, old)])

    small = min(classes, key=len)
    images = [image(["app", "demo", "Main", "class"], small, each) for each in ("", "zip", "compact-cp")]
    save("jimage", [*images, image(["packages", "", "demo", ""], struct.pack("=II", 0, 1))])

    jars = [jar(small, method, wide) for method in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for wide in (False, True)]
    save("launch", [*jars, MANIFEST, *map(str.encode, ARGUMENTS), *map(Path.read_bytes, mains)])
    save("commands", [*map(str.encode, COMMANDS)])
    words = re.findall(r"[\w.*@:+/-]+", " ".join([*COMMANDS, *ARGUMENTS, MANIFEST.decode()]))
    (ROOT / "fuzz" / "corpus" / "words").write_text("".join(f'"{word}"\n' for word in sorted(set(words))))


if __name__ == "__main__":
    main()
