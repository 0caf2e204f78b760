"""Packs a built `sortie` as a Debian package, or as an archive that carries its libraries.

Both are made from one tree, laid out like /usr. They need Debian, whose tools say what the binary depends on.
"""

import argparse
import gzip
import json
import platform
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parent.parent
MANUAL = ["README.md", "ARCHITECTURE.md", "CHANGELOG.md", "LICENSE-MIT", "LICENSE-APACHE", "docs", "scenarios"]
CREDITS = ["terrain/data/README.md", "terrain/data/LICENSE-matplotlib", "tools/web/vendor/LICENSES.txt"]
COMPLETIONS = {
    "bash": "bash-completion/completions/sortie",
    "zsh": "zsh/vendor-completions/_sortie",
    "fish": "fish/vendor_completions.d/sortie.fish",
}
DOCUMENTS = "share/doc/sortie"
# The C library must match the node's own loader, so it stays behind.
LEFT_TO_THE_NODE = "libc6"
PROJ_DATA = Path("/usr/share/proj")


def run(*command: str | Path, cwd: Path = REPOSITORY) -> str:
    return subprocess.run(command, cwd=cwd, check=True, stdout=subprocess.PIPE, text=True).stdout


def write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def copy(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    if source.is_dir():
        shutil.copytree(source, target)
    else:
        shutil.copy(source, target)


def lay_out(binary: Path, prefix: Path) -> None:
    """Everything that both kinds of package hold."""
    copy(binary, prefix / "bin/sortie")
    run("strip", prefix / "bin/sortie")
    for shell, path in COMPLETIONS.items():
        write(prefix / "share" / path, run(binary, "completions", shell))
    run(binary, "man", prefix / "share/man/man1")
    for page in list(prefix.glob("share/man/man1/*.1")):
        page.with_suffix(".1.gz").write_bytes(gzip.compress(page.read_bytes(), mtime=0))
        page.unlink()
    for name in MANUAL + CREDITS:
        copy(REPOSITORY / name, prefix / DOCUMENTS / name)
    copy(REPOSITORY / "packaging/copyright", prefix / DOCUMENTS / "copyright")
    credit_crates(prefix / DOCUMENTS / "licences/crates")


def credit_crates(folder: Path) -> None:
    """The licence of each crate that is compiled into the binary. A few crates name theirs, but hold no text."""
    tree = run("cargo", "tree", "--locked", "-p", "sortie", "--edges", "normal,no-proc-macro", "--prefix", "none")
    linked = set(re.findall(r"^(\S+) v(\S+)", tree, re.MULTILINE))
    host = run("rustc", "--print", "host-tuple").strip()
    crates = json.loads(run("cargo", "metadata", "--locked", "--format-version", "1", "--filter-platform", host))
    index = "crate\tversion\tlicence\tauthors\n"
    for crate in crates["packages"]:
        if crate["source"] and (crate["name"], crate["version"]) in linked:
            index += f"{crate['name']}\t{crate['version']}\t{crate['license']}\t{', '.join(crate['authors'])}\n"
            for file in Path(crate["manifest_path"]).parent.iterdir():
                if re.match("licen[cs]e|unlicense|copying|copyright|notice", file.name, re.IGNORECASE):
                    copy(file, folder / f"{crate['name']}-{crate['version']}" / file.name)
    write(folder / "index.tsv", index)


def owners(files: list[Path]) -> dict[Path, str]:
    """Each file's package. dpkg lists some of what is in /usr/lib under /lib."""
    listed = run("dpkg-query", "--search", *(f"*/{file.parent.name}/{file.name}" for file in files))
    lines = (line.split(": ") for line in listed.splitlines())
    return {Path(path).resolve(): package for package, path in lines}


def bundle_libraries(prefix: Path) -> None:
    """PROJ looks for its data in ../share/proj from its library, so no variable or wrapper is needed."""
    binary, licences = prefix / "bin/sortie", prefix / DOCUMENTS / "licences"
    found = re.findall(r"(\S+) => (\S+)", run("ldd", binary))
    libraries = {name: Path(path).resolve(strict=True) for name, path in found}
    packages = owners([*libraries.values(), PROJ_DATA / "proj.db"])
    for name, path in libraries.items():
        if not packages[path].startswith(f"{LEFT_TO_THE_NODE}:"):
            copy(path, prefix / "lib" / name)
    copy(PROJ_DATA, prefix / "share/proj")
    # Unlike a RUNPATH, an RPATH serves the libraries' libraries too, and comes before a site's LD_LIBRARY_PATH.
    run("patchelf", "--force-rpath", "--set-rpath", "$ORIGIN/../lib", binary)

    columns = "${Package}\t${Version}\t${source:Package}\t${source:Version}\n"
    rows = run("dpkg-query", "--show", "--showformat", columns, *sorted(set(packages.values()))).splitlines()
    bundled = {row.split("\t")[0]: row for row in rows}
    del bundled[LEFT_TO_THE_NODE]
    for package in bundled:
        copy(Path("/usr/share/doc", package, "copyright"), licences / "debian" / package)
    write(licences / "debian/index.tsv", "\n".join(["package\tversion\tsource\tsource version", *bundled.values(), ""]))
    copy(Path("/usr/share/common-licenses"), licences / "common-licenses")


def make_readable(tree: Path) -> None:
    """Whatever the builder's umask."""
    run("chmod", "-R", "u=rwX,go=rX", tree)


def archive(binary: Path, version: str, scratch: Path, out: Path) -> Path:
    name = f"sortie-{version}-linux-{platform.machine()}"
    lay_out(binary, scratch / name)
    bundle_libraries(scratch / name)
    make_readable(scratch / name)
    product = out / f"{name}.tar.gz"
    run("tar", "--create", "--gzip", "--sort=name", "--owner=0", "--group=0", "--file", product, name, cwd=scratch)
    return product


def deb(binary: Path, version: str, scratch: Path, out: Path) -> Path:
    root = scratch / "root"
    lay_out(binary, root / "usr")
    # dpkg-shlibdeps wants a source package, however empty, and knows the root by its DEBIAN.
    (root / "DEBIAN").mkdir()
    write(scratch / "debian/control", "")
    depends = run("dpkg-shlibdeps", "-O", root / "usr/bin/sortie", cwd=scratch).strip().removeprefix("shlibs:Depends=")
    architecture = run("dpkg", "--print-architecture").strip()
    size = run("du", "--summarize", "--apparent-size", "-k", root).split()[0]
    control = (REPOSITORY / "packaging/control").read_text()
    write(root / "DEBIAN/control", control.format(version=version, architecture=architecture, depends=depends, size=size))
    make_readable(root)
    product = out / f"sortie_{version}_{architecture}.deb"
    run("dpkg-deb", "--root-owner-group", "--build", root, product)
    return product


def main() -> None:
    kinds = {"deb": deb, "archive": archive}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kind", choices=kinds)
    parser.add_argument("binary", type=Path)
    parser.add_argument("out", type=Path, help="the folder for the package")
    args = parser.parse_args()
    binary = args.binary.resolve()
    args.out.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        print(kinds[args.kind](binary, run(binary, "--version").split()[1], Path(scratch), args.out.resolve()))


if __name__ == "__main__":
    main()
