// A Go program whose functions are not inlined.
package main

import "os"

type mill struct{ turns int }

//go:noinline
func (m *mill) turn() {
	m.turns++
}

//go:noinline
func crunch(count int) int {
	m := &mill{}
	for i := 0; i < count; i++ {
		m.turn()
	}
	return m.turns
}

func main() {
	os.Exit(crunch(len(os.Args)))
}
