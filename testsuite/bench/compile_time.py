#!/usr/bin/env python3
"""Prints what kcc and clang take to compile srad.ll, and inputs that grow. See docs/compile-time.md."""

import argparse
import os
import re
import shutil
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

HEAD = """target triple = "nvptx64-nvidia-cuda"
@tile = internal addrspace(3) global [1024 x i32] undef
declare i32 @llvm.nvvm.read.ptx.sreg.tid.x()
declare void @llvm.nvvm.barrier0()
"""
ANNOTATION = '!nvvm.annotations = !{!0}\n!0 = !{ptr @k, !"kernel", i32 1}\n'


class Kernel:
    """Writes a kernel as clang does at -O0. Each thread works on a variable `v`, and stores it at the end."""

    def __init__(self) -> None:
        self.functions: list[str] = []
        self.allocas: list[str] = []
        self.lines: list[str] = []
        self.names = 0

    def name(self) -> str:
        self.names += 1
        return f"x{self.names}"

    def do(self, line: str) -> None:
        self.lines.append("  " + line)

    def let(self, expression: str) -> str:
        name = "%" + self.name()
        self.do(f"{name} = {expression}")
        return name

    def place(self, label: str) -> None:
        self.lines.append(label + ":")

    def jump(self, target: str, then: str) -> None:
        self.do(f"br label %{target}")
        self.place(then)

    def v(self) -> str:
        return self.let("load i32, ptr %v")

    def update(self) -> None:
        old = self.v()
        square = self.let(f"mul i32 {old}, {old}")
        self.do(f"store i32 {self.let(f'add i32 {square}, {self.names}')}, ptr %v")

    def output(self) -> None:
        self.update()
        self.do(f"store i32 {self.v()}, ptr {self.let(f'getelementptr i32, ptr %out, i32 {1024 * self.names}')}")

    def exchange(self) -> None:
        """Passes `v` to a neighbour, with two barriers."""
        self.update()
        self.do(f"store i32 {self.v()}, ptr addrspace(3) %own")
        self.do("call void @llvm.nvvm.barrier0()")
        self.do(f"store i32 {self.let('load i32, ptr addrspace(3) %other')}, ptr %v")
        self.do("call void @llvm.nvvm.barrier0()")

    def open_if(self, value: str) -> str:
        """Goes on where a test of `value` holds, and gives the label for where it does not."""
        yes, no = self.name(), self.name()
        mixed = self.let(f"xor i32 {value}, {self.names}")
        self.do(f"br i1 {self.let(f'icmp slt i32 {mixed}, {self.names}')}, label %{yes}, label %{no}")
        self.place(yes)
        return no

    def open_loop(self, bound: str) -> Callable[[], None]:
        """Goes on in the body of a loop, and gives what closes it."""
        counter, head, body, after = "%" + self.name(), self.name(), self.name(), self.name()
        self.allocas.append(f"  {counter} = alloca i32")
        self.do(f"store i32 0, ptr {counter}")
        self.jump(head, head)
        turn = self.let(f"load i32, ptr {counter}")
        self.do(f"br i1 {self.let(f'icmp slt i32 {turn}, {bound}')}, label %{body}, label %{after}")
        self.place(body)

        def close() -> None:
            self.do(f"store i32 {self.let(f'add nsw i32 {turn}, 1')}, ptr {counter}")
            self.jump(head, after)

        return close

    def text(self) -> str:
        start = """  %v = alloca i32
  %t = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %u = xor i32 %t, 1
  %own = getelementptr i32, ptr addrspace(3) @tile, i32 %t
  %other = getelementptr i32, ptr addrspace(3) @tile, i32 %u
  %out = getelementptr i32, ptr %p, i32 %t
  %first = load i32, ptr %out
  store i32 %first, ptr %v"""
        end = "  %last = load i32, ptr %v\n  store i32 %last, ptr %out\n  ret void\n}"
        head = "define void @k(ptr %p, i32 %n) {"
        return "\n".join([HEAD, *self.functions, head, *self.allocas, start, *self.lines, end, ANNOTATION])


def barriers(k: Kernel, count: int) -> None:
    for _ in range(count // 2):
        k.exchange()


def conditional_barriers(k: Kernel, count: int) -> None:
    for _ in range(count // 2):
        after = k.open_if("%n")
        k.exchange()
        k.jump(after, after)


def barriers_in_loops(k: Kernel, count: int) -> None:
    for _ in range(count // 2):
        close = k.open_loop("%n")
        k.exchange()
        close()


def divergent_barriers(k: Kernel, count: int) -> None:
    for _ in range(count // 2):
        after = k.open_if(k.v())
        k.exchange()
        k.jump(after, after)


def ifs(k: Kernel, count: int) -> None:
    for _ in range(count):
        after = k.open_if(k.v())
        k.output()
        k.jump(after, after)


def nested_ifs(k: Kernel, count: int) -> None:
    ends = []
    for _ in range(count):
        ends.append(k.open_if(k.v()))
        k.update()
    for after in reversed(ends):
        k.output()
        k.jump(after, after)


def else_ifs(k: Kernel, count: int) -> None:
    for _ in range(count):
        otherwise = k.open_if("%first")
        k.output()
        k.jump("end", otherwise)
    k.jump("end", "end")


def cases(k: Kernel, count: int) -> None:
    k.do(f"switch i32 %first, label %end [{' '.join(f'i32 {3 * at}, label %case{at}' for at in range(count))}]")
    k.place("case0")
    for at in range(1, count + 1):
        k.output()
        k.jump("end", f"case{at}" if at < count else "end")


def early_returns(k: Kernel, count: int) -> None:
    for _ in range(count):
        otherwise = k.open_if(k.v())
        k.do("ret void")
        k.place(otherwise)
        k.output()


def loops(k: Kernel, count: int) -> None:
    for _ in range(count):
        close = k.open_loop("%n")
        k.output()
        close()


def nested_loops(k: Kernel, count: int) -> None:
    closers = []
    for _ in range(count):
        closers.append(k.open_loop("%n"))
        k.output()
    for close in reversed(closers):
        close()


def doubling_calls(k: Kernel, count: int) -> None:
    """Each function calls the one before it twice."""
    for at in range(count):
        calls = f"%b = call i32 @f{at - 1}(i32 %a)\n  %c = call i32 @f{at - 1}(i32 %b)"
        body = calls if at else "%c = add i32 %a, 1"
        k.functions.append(f"define internal i32 @f{at}(i32 %x) {{\n  %a = mul i32 %x, %x\n  {body}\n  ret i32 %c\n}}")
    k.do(f"store i32 {k.let(f'call i32 @f{count - 1}(i32 %first)')}, ptr %v")


def generate(shape: Callable[[Kernel, int], None], count: int) -> str:
    kernel = Kernel()
    shape(kernel, count)
    return kernel.text()


def repeat_kernels(source: str, as_one: bool, count: int) -> str:
    """Copies each kernel. If `as_one`, a single kernel calls all copies of it in turn."""
    marks = list(re.finditer(r'^(!\d+) = (!\{.* @(\w+), !"kernel", i32 1\})$', source, re.MULTILINE))
    added, annotations = [], []
    for mark in marks:
        name = mark[3]
        found = re.search(rf"^define [^\n]*@{name}\(([^\n]*)\)[^\n]*\n.*?^}}\n", source, re.MULTILINE | re.DOTALL)
        if found is None:
            sys.exit(f"the kernel {name} has no definition")
        copies = [f"{name}_{at}" for at in range(count)]
        added += [found[0].replace(f"@{name}(", f"@{copy}(") for copy in copies]
        calls = "".join(f"  call void @{copy}({found[1]})\n" for copy in copies)
        source = source.replace(found[0], f"define void @{name}({found[1]}) {{\n{calls}  ret void\n}}\n" * as_one)
        annotations += [mark[2]] if as_one else [mark[2].replace(name, copy) for copy in copies]
        source = source.replace(mark[0], f"{mark[1]} = !{{}}")
    numbered = {f"!{1_000_000 + at}": annotation for at, annotation in enumerate(annotations)}
    added += [f"{number} = {annotation}" for number, annotation in numbered.items()]
    source = re.sub(r"(?m)^(!nvvm.annotations = ).*", rf"\1!{{{', '.join(numbered)}}}", source)
    return "\n".join([source, *added, ""]).replace(" noinline", "")


class Cost(NamedTuple):
    ms: float
    mib: float


def measure(command: list[str], rounds: int, patience: int, folder: Path) -> Cost | None:
    """The least CPU time and peak memory of some runs, or None if the command fails or runs out of time."""
    costs = []
    for _ in range(rounds):
        # A child of this process would count this process's memory as its own.
        timed = ["time", "--format=%M", f"--output={folder / 'peak'}", *command]
        _, status, usage = os.wait4(os.posix_spawnp("prlimit", ["prlimit", f"--cpu={patience}", *timed], os.environ), 0)
        if status != 0:
            return None
        costs.append(Cost(1000 * (usage.ru_utime + usage.ru_stime), int((folder / "peak").read_text()) / 1024))
    return Cost(min(cost.ms for cost in costs), min(cost.mib for cost in costs))


def describe(small: Cost | None, large: Cost | None) -> str:
    cells = [f"{cost.ms:.0f} ms, {cost.mib:.0f} MiB" if cost else "failed" for cost in (small, large)]
    return " | ".join([*cells, f"{large.ms / small.ms:.1f}x" if small and large else "-"])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("srad", type=Path, help="the path of srad.ll")
    parser.add_argument("--kcc", default="kcc")
    parser.add_argument("--clang", default="clang-19", help="empty for kcc alone")
    parser.add_argument("--only", help="the inputs to compile, with commas between them")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--patience", type=int, default=60, help="the CPU seconds after which a run has failed")
    parser.add_argument("--keep", type=Path, help="a folder to leave the inputs in")
    args = parser.parse_args()
    for program in filter(None, ["prlimit", "time", args.kcc, args.clang]):
        if shutil.which(program) is None:
            parser.error(f"cannot find the program `{program}`")

    srad = args.srad.read_text().replace(" optnone", "")
    inputs: dict[str, tuple[Callable[[int], str], int]] = {
        "srad": (lambda count: srad if count == 1 else repeat_kernels(srad, False, count), 1),
        "srad_as_one": (partial(repeat_kernels, srad, True), 1),
    }
    for shape in (barriers, conditional_barriers, barriers_in_loops, divergent_barriers):
        inputs[shape.__name__] = (partial(generate, shape), 40)
    for shape in (ifs, nested_ifs, else_ifs, cases, early_returns, loops):
        inputs[shape.__name__] = (partial(generate, shape), 100)
    for shape in (nested_loops, doubling_calls):
        inputs[shape.__name__] = (partial(generate, shape), 12)
    names = args.only.split(",") if args.only else list(inputs)
    if unknown := set(names) - set(inputs):
        parser.error(f"there is no input {', '.join(sorted(unknown))}; there are {', '.join(inputs)}")

    compilers = {"kcc": [args.kcc]}
    if args.clang:
        compilers["clang"] = [args.clang, "--target=nvptx64-nvidia-cuda", "-O2", "-S", "-w"]
    print("| input | n |", *(f"{name}, n | {name}, 10 n | growth |" for name in compilers))
    print("| --- " * (2 + 3 * len(compilers)) + "|")
    failed = False
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        kept = args.keep or folder
        kept.mkdir(parents=True, exist_ok=True)
        for name in names:
            make, count = inputs[name]
            paths = [kept / f"{name}{size}.ll" for size in (count, 10 * count)]
            for path, size in zip(paths, (count, 10 * count), strict=True):
                path.write_text(make(size))
            cells = []
            for compiler, command in compilers.items():
                commands = [[*command, str(path), "-o", str(folder / "out.o")] for path in paths]
                costs = [measure(command, args.rounds, args.patience, folder) for command in commands]
                failed |= compiler == "kcc" and None in costs
                cells.append(describe(*costs))
            print(f"| {name} | {count} | {' | '.join(cells)} |", flush=True)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
