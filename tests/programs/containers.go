// Functions that each add to data behind a pointer or a slice. Never run.
package main

import "sync/atomic"

type Stats struct{ rx, tx int64 }

//go:noinline
func inPointer(stats *Stats) { atomic.AddInt64(&stats.tx, 1) }

//go:noinline
func inSlice(all []Stats, index int) { atomic.AddInt64(&all[index].tx, 1) }

//go:noinline
func inNumbers(counts []int64, index int) { atomic.AddInt64(&counts[index], 1) }

func main() {
	inPointer(nil)
	inSlice(nil, 0)
	inNumbers(nil, 0)
}
