# The demonstration, and the recordings that it reads.

.PHONY: demo examples

demo: perfscope
	examples/demo

examples: perfscope
	PYTHONPATH=tests $(PYTHON) examples/remake.py $T
