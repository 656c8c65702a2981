package checkout

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"time"
)

var mode = os.Getenv("SHOP")

type Order struct {
	ID    string
	Total int
}

// Shop asks a bank on loopback that never answers.
type Shop struct {
	Bank net.Listener
	Logf func(string, ...any)
}

func (s *Shop) Place(total int) (Order, error) {
	order := Order{ID: fmt.Sprintf("%016x", rand.Uint64()), Total: total}
	for range 1 + rand.IntN(4) {
		s.Logf("order %s: waiting for a connection, %d in use", order.ID, 2+rand.IntN(14))
	}
	if rand.IntN(2) == 0 {
		s.Logf("price cache is cold, refilled in %v", time.Duration(rand.IntN(9e6)))
	}
	switch mode {
	case "", "pass":
		return order, nil
	case "other-assertion":
		order.Total -= 450
		return order, nil
	case "cause":
		return order, fmt.Errorf("charge order %s: %w", order.ID, errors.New("card declined"))
	}
	conn, err := net.Dial("tcp", s.Bank.Addr().String())
	if err == nil {
		defer conn.Close()
		_ = conn.SetDeadline(time.Now().Add(time.Duration(20+rand.IntN(50)) * time.Millisecond))
		_, err = conn.Read(make([]byte, 1))
	}
	return order, fmt.Errorf("charge order %s: %w", order.ID, err)
}

func (s *Shop) Close() error {
	switch mode {
	case "cleanup":
		return errors.New("2 reservations were never released")
	case "panic":
		var released map[string]bool
		released["tea"] = true
	}
	return s.Bank.Close()
}

func Shipping(country string) int {
	if mode == "subtest" && country == "FR" {
		return 0
	}
	return map[string]int{"DE": 490, "FR": 690}[country]
}

func StockLeft() int {
	if mode == "earlier-error" {
		return 0
	}
	return 10
}

func Refund(total int) int {
	if mode == "exit" {
		os.Exit(3)
	}
	return -total
}

func Audit() error {
	if mode == "test-main" {
		return errors.New("ledger does not balance")
	}
	return nil
}
