"""The measurements behind the docs. Run each from the top folder, as `python -m benchmarks.NAME`."""
