package checkout

import (
	"fmt"
	"net"
	"os"
	"testing"
)

func TestMain(m *testing.M) {
	status := m.Run()
	if err := Audit(); err != nil {
		fmt.Println("audit:", err)
		status = 1
	}
	os.Exit(status)
}

func TestCheckout(t *testing.T) {
	bank, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	shop := &Shop{Bank: bank, Logf: t.Logf}
	t.Cleanup(func() {
		if err := shop.Close(); err != nil {
			t.Errorf("Close: %v", err)
		}
	})
	t.Logf("bank on %s, receipts in %s", bank.Addr(), t.TempDir())
	t.Run("shipping", func(t *testing.T) {
		if got := Shipping("FR"); got != 690 {
			t.Errorf("Shipping(FR) = %d, want 690", got)
		}
	})
	if got := StockLeft(); got != 10 {
		t.Errorf("StockLeft() = %d, want 10", got)
	}
	order, err := shop.Place(1650)
	if err != nil {
		t.Fatalf("Place: %v", err)
	}
	if order.Total != 1650 {
		t.Errorf("order.Total = %d, want 1650", order.Total)
	}
}

func TestRefund(t *testing.T) {
	if got := Refund(450); got != -450 {
		t.Errorf("Refund(450) = %d, want -450", got)
	}
}
