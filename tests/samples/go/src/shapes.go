package main

import (
	"bytes"
	"container/list"
	"encoding/json"
	"fmt"
	"math/rand"
	"os"
	"runtime"
	"runtime/pprof"
	"strings"
	"time"
)

type Ring[T any] struct{ items []T }

//go:noinline
func (r *Ring[T]) Push(x T) { r.items = append(r.items, x) }

var audit Ring[[8]int]
var names []string
var docs []map[string]any
var heads [][]byte
var lru = list.New()
var sink []byte
var base [][]byte

//go:noinline
func worker(c chan int) { buf := make([]byte, 2000+rand.Intn(2)); <-c; sink = buf }

//go:noinline
func parked(c chan int) { <-c }

//go:noinline
func keepName(i int) { names = append(names, strings.Repeat("x", 500+i%7)) }

//go:noinline
func ingest(i int) {
	var d map[string]any
	json.Unmarshal([]byte(fmt.Sprintf(`{"id":%d,"a":"%0200d","b":[1,2,3]}`, i, i)), &d)
	docs = append(docs, d)
}

//go:noinline
func readPacket() []byte { return make([]byte, 1500+rand.Intn(10)) }

//go:noinline
func cachePut(limit int) {
	lru.PushBack(bytes.Repeat([]byte{1}, 1000))
	for lru.Len() > limit {
		lru.Remove(lru.Front())
	}
}

func main() {
	mode, force := os.Args[1], len(os.Args) < 3 || os.Args[2] != "lazy"
	for i := 0; i < 3000; i++ {
		base = append(base, make([]byte, 4096))
	}
	never := make(chan int)
	for round := 0; round < 10; round++ {
		for i := 0; i < 5000; i++ {
			sink = make([]byte, 3000)
			switch mode {
			case "goroutines":
				if i%3 == 0 { go worker(never) }
			case "parked":
				go parked(never)
			case "library":
				keepName(i)
			case "json":
				ingest(i)
			case "slices":
				heads = append(heads, readPacket()[:4])
			case "generic":
				for j := 0; j < 10; j++ { audit.Push([8]int{i}) }
			case "lru":
				cachePut(3000)
			case "biglru":
				cachePut(14000)
			case "slow":
				if i%25 == 0 { keepName(i) }
			}
		}
		time.Sleep(time.Duration(20+rand.Intn(30)) * time.Millisecond)
		if force { runtime.GC() }
		debug, suffix := 0, "pprof"
		if len(os.Args) > 2 && os.Args[2] == "text" { debug, suffix = 1, "txt" }
		f, _ := os.Create(fmt.Sprintf("mem.%d.%s", round, suffix))
		pprof.Lookup("heap").WriteTo(f, debug)
		f.Close()
		fmt.Println(time.Since(start).Seconds())
	}
}

var start = time.Now()
