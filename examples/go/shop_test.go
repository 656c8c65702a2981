package shop

// One flake for each cause that `inquest hunt` knows in Go, and their polluters.

import (
	"os"
	"sync"
	"testing"
	"time"
)

func want[T comparable](t *testing.T, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestTheFirstCustomerWins(t *testing.T) { want(t, drawWinner("first", "second"), "first") }

func TestTicketsHaveLowNumbers(t *testing.T) { want(t, ticketNumber() < 500, true) }

func TestTotal(t *testing.T) {
	t.Run("two items", func(t *testing.T) { want(t, total("book", "pen"), 14) })
}

func TestASaleLowersTheTotal(t *testing.T) {
	prices["book"] = 6
	want(t, total("book"), 6)
}

func TestPricesAreInDollars(t *testing.T) { want(t, currency(), "USD") }

func TestPricesCanBeInEuros(t *testing.T) {
	want(t, os.Setenv("SHOP_CURRENCY", "EUR"), nil)
	want(t, currency(), "EUR")
}

func TestLabels(t *testing.T) {
	want(t, labels(map[string]bool{"a": true, "b": true, "c": true, "d": true, "e": true}), "abcde")
}

func TestAReceiptIsSent(t *testing.T) {
	outbox := make(chan string, 1)
	go send("receipt", outbox)
	time.Sleep(20 * time.Millisecond)
	want(t, len(outbox), 1)
}

func TestAnInvoiceIsSent(t *testing.T) {
	outbox := make(chan string, 1)
	go send("invoice", outbox)
	for sum := 0; sum < 20_000_000; sum++ {
	}
	want(t, len(outbox), 1)
}

func TestVisitsAreCounted(t *testing.T) {
	visits := 0
	var all sync.WaitGroup
	for range 2 {
		all.Add(1)
		go func() {
			defer all.Done()
			visits++
		}()
	}
	all.Wait()
	want(t, visits > 0, true)
}
