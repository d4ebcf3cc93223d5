// Allocates, so that the collector's threads and their stacks are sampled too.
package main

import "strconv"

func fill() int {
	table := map[string]int{}
	for i := 0; i < 50000; i++ {
		table[strconv.Itoa(i)] = i
	}
	return len(table)
}

func main() {
	for i := 0; i < 25; i++ {
		fill()
	}
}
