// Writes cpu.pprof and heap.pprof.
package main

import (
	"os"
	"runtime"
	"runtime/pprof"
)

var sum uint64
var kept [][]byte

func twist(x uint64) uint64 { return x*6364136223846793005 ^ x>>7%1000003 }

//go:noinline
func mix(rounds int) {
	for i := 0; i < rounds; i++ {
		sum = twist(sum + 1)
	}
}

//go:noinline
func descend(depth int) {
	mix(4000000)
	if depth > 0 {
		descend(depth - 1)
	}
}

//go:noinline
func hoard(count int) {
	for i := 0; i < count; i++ {
		kept = append(kept, make([]byte, 4096))
	}
}

func main() {
	runtime.MemProfileRate = 1
	cpu, _ := os.Create("cpu.pprof")
	pprof.StartCPUProfile(cpu)
	descend(20)
	mix(30000000)
	pprof.StopCPUProfile()
	hoard(100)
	runtime.GC()
	heap, _ := os.Create("heap.pprof")
	pprof.Lookup("allocs").WriteTo(heap, 0)
}
