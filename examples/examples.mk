# The demonstration, and the recordings that it reads.

DEMO_OPTIONS := --no-pager --symfs examples/symbols --kallsyms examples/symbols/kallsyms

.PHONY: demo examples

demo: perfscope
	@echo; echo '== Which cache line do two threads fight over? (a generated recording)'
	./perfscope c2c report --stdio -i examples/false-sharing.data $(DEMO_OPTIONS)
	@echo; echo '== When did each task wait, and where?'
	./perfscope sched timehist -g --max-stack 5 -i examples/latency-spike.data $(DEMO_OPTIONS)
	@echo; echo '== Did every sample get its deferred user stack?'
	./perfscope report --stats=ud -i examples/hot-path.data $(DEMO_OPTIONS)

examples: perfscope
	PYTHONPATH=tests $(PYTHON) examples/remake.py
