package main

import (
	"fmt"
	"net/http"
	_ "net/http/pprof"
	"os"
	"sort"
	"strconv"
)

type item struct {
	name  string
	price int
}

func makeOrder(number int) []*item {
	var items []*item
	for i := 0; i < 50; i++ {
		items = append(items, &item{"item-" + strconv.Itoa((number*31+i*7919)%100003), i})
	}
	sort.Slice(items, func(a, b int) bool { return items[a].name < items[b].name })
	return items
}

func main() {
	go http.ListenAndServe("127.0.0.1:0", nil)
	rounds, _ := strconv.Atoi(os.Args[1])
	cache, total := map[int][]*item{}, 0
	for number := 0; number < rounds*1000; number++ {
		order := makeOrder(number)
		total += order[0].price
		if number < 16000 {
			cache[number] = order
		} else if number%10 == 0 {
			cache[number/10%16000] = order
		}
	}
	fmt.Println(total + len(cache))
}
