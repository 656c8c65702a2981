package cart

import "os"

var prices = map[string]int{"tea": 450, "mug": 1200}

func init() {
	if os.Getenv("SHOP") == "init-panic" {
		panic("price list has no currency")
	}
}

func Total(items ...string) (sum int) {
	for _, item := range items {
		sum += prices[item]
	}
	return sum
}
