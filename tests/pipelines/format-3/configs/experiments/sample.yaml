benches: lagging
workloads: loop.c
imports: traces
repeats: 3
window: 1 s
survey: 1 s
