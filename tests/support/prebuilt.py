"""Images and transcripts in pqm4's grammar."""

import subprocess

from support import ROOT

START = "=" * 26 + "\n"
KEM, SIGN = ("keypair", "encaps", "decaps"), ("keypair", "sign", "verify")


def build(path, *defines):
    """See image.c for the defines. The suffix of `path` chooses the kind of file."""
    path.parent.mkdir(parents=True, exist_ok=True)
    origin = 0x08000000 if "STM32" in defines else 0
    elf = path.with_suffix(".elf")
    subprocess.run(
        [
            *("arm-none-eabi-gcc", "-mcpu=cortex-m3", "-mthumb", "-O1", "-nostdlib"),
            *(f"-D{each}" for each in defines),
            f"-Wl,-e,reset,--section-start=.vectors={origin:#x},-Ttext={origin + 0x40:#x}",
            *(ROOT / "tests/pipelines/prebuilt/image.c", "-o", elf),
        ],
        check=True,
    )
    if path != elf:
        form = {".bin": "binary", ".hex": "ihex"}[path.suffix]
        subprocess.run(["arm-none-eabi-objcopy", "-O", form, elf, path], check=True)
    return path


def iteration(values, operations=KEM, quantity="cycles", hashed=None):
    text = ""
    for index, (operation, value) in enumerate(zip(operations, values, strict=True)):
        text += f"{operation} {quantity}:\n{value}\n"
        text += f"{operation} hash cycles:\n{hashed[index]}\n" if hashed else ""
    return text + ("OK KEYS\n\n" if operations == KEM else "")


def transcript(*iterations):
    return START + "".join(f"{each}+\n" for each in iterations) + "#\n"


SPEED = transcript(
    iteration((100, 200, 300)), iteration((110, 200, 300)), iteration((180, 230, 300))
)
STACK = START + iteration((5000, 6000, 7000), quantity="stack usage") + "#\n"
HASHING = transcript(iteration((1000, 2000, 4000), hashed=(500, 500, 500)))
