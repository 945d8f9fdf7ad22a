import subprocess

import pytest

from support import BUILD, ROOT

FUZZ = ROOT / "tests" / "fuzz"


@pytest.mark.parametrize("target", sorted(path.stem for path in FUZZ.glob("*.cpp")))
def test_each_fuzz_target_survives_its_seeds(target):
    seeds = list((FUZZ / "corpus" / target).iterdir())
    assert seeds
    result = subprocess.run(
        [BUILD / f"fuzz_{target}", *seeds], capture_output=True, text=True, errors="replace"
    )
    assert result.returncode == 0, result.stderr
    assert result.stdout.endswith(f"replayed {len(seeds)}\n")
