// Package shop is a small shop, for the flaky tests beside it.
package shop

import (
	"cmp"
	"math/rand/v2"
	"os"
	"time"
)

var prices = map[string]int{"book": 12, "pen": 2}

func drawWinner(customers ...string) string { return customers[rand.IntN(len(customers))] }

func ticketNumber() int { return time.Now().Nanosecond() / 1000 % 1000 }

func total(items ...string) (sum int) {
	for _, item := range items {
		sum += prices[item]
	}
	return sum
}

func currency() string { return cmp.Or(os.Getenv("SHOP_CURRENCY"), "USD") }

func labels(set map[string]bool) (all string) {
	for label := range set {
		all += label
	}
	return all
}

// send is a post office that is sometimes slow.
func send(letter string, outbox chan<- string) {
	<-time.After(time.Duration(os.Getpid()%7%2) * 40 * time.Millisecond)
	outbox <- letter
}
