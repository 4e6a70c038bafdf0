"""What tests share."""

from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
NOT_HERE = "this machine cannot have"  # starts the reason of a skip that CI allows
