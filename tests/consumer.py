"""Builds programs as a user's project would."""

import re
import subprocess


def output(*command, **settings):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **settings)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def build_programs(root, folder, sources, *options):
    """Returns what each source prints."""
    examples = "-DEXAMPLES=" + ";".join(map(str, sources))
    output("cmake", "-G", "Ninja", "-S", root / "tests/package", "-B", folder, examples, *options)
    output("cmake", "--build", folder)
    return [output(source.with_suffix("")) for source in sources]


def documented(root, language):
    pages = [root / "README.md", *sorted((root / "docs").glob("*.md"))]
    return re.findall(f"```{language}\n(.*?)```", "".join(page.read_text() for page in pages), re.S)


def check_documented_programs(root, folder, *options, only_first=False):
    """Every whole program in the docs prints what its last comment says. The README's is first."""
    programs = [block for block in documented(root, "cpp") if "int main" in block]
    assert len(programs) >= 3
    programs = programs[:1] if only_first else programs
    sources = [folder / f"example{i}.cpp" for i in range(len(programs))]
    for source, program in zip(sources, programs, strict=True):
        source.write_text(program)
    promised = [re.findall(r"// Prints: (.*\n)", program)[-1] for program in programs]
    assert build_programs(root, folder, sources, *options) == promised
