package demo

import (
	"fmt"
	"slices"
)

const (
	days          = 75
	dependencyDay = days - 3

	linux, macOS, windows = "linux", "macos", "windows"
)

// job is one env's part of one day's run.
type job struct {
	day int
	env string
}

// outage is the job whose disk filled up.
var outage = job{40, linux}

// result is a test's fate in a job. Its zero value is a pass.
type result struct {
	failure          string
	recovers, absent bool
}

func failsIf(condition bool, failure string) result {
	if !condition {
		return result{}
	}
	return result{failure: failure}
}

// sometimes is true in one env or another every few days.
func (j job) sometimes(every, offset int) bool {
	return j.day%every == offset && j.env == []string{linux, macOS, windows}[j.day/every%3]
}

// seconds is how long a test takes: its own usual time, give or take a tenth.
func (j job) seconds(test int) float64 {
	return float64(4+test*7%23) * (0.9 + 0.02*float64((j.day*7+len(j.env)*3+test)%11))
}

func passes(job) result { return result{} }

var tests = []struct {
	suite, name string
	story       func(job) result
}{
	{"shop.checkout", "test_total_with_coupon", func(j job) result {
		if j.day > days-3 {
			return result{failure: "AssertionError: assert 90.0 == 81.0"}
		}
		return failsIf(j.sometimes(9, 2), "TimeoutError: coupon service timed out after 5.0s")
	}},
	{"shop.invoices", "test_pdf_is_saved", func(j job) result {
		return failsIf(j.env == windows && j.day > days-6, "PermissionError: invoice.pdf is being used by another process")
	}},
	{"shop.reports", "test_monthly_sales", func(j job) result {
		return failsIf(j.day >= dependencyDay, "ImportError: cannot import name 'to_frame' from 'tabular'")
	}},
	{"shop.gift_cards", "test_redeem", func(j job) result {
		return result{absent: j.day <= days-5, failure: "KeyError: 'balance'"}
	}},
	{"shop.accounts", "test_sign_up", func(j job) result {
		return failsIf(j == job{days, macOS}, "IntegrityError: duplicate key value violates unique constraint")
	}},
	{"shop.payments", "test_card_is_charged", func(j job) result {
		return failsIf(j.sometimes(6, days%6), fmt.Sprintf("ConnectionError: connection refused by 127.0.0.1:%d", 40000+317*j.day))
	}},
	{"shop.search", "test_index_is_updated", func(j job) result {
		r := failsIf(j.day > 45 && j.sometimes(5, 0), "RuntimeError: dictionary changed size during iteration")
		r.recovers = r.failure != ""
		return r
	}},
	{"shop.delivery", "test_next_day_slot", func(j job) result {
		return failsIf(j.env == macOS && slices.Contains([]int{35, 43, 47, 54, 58, 63, 69}, j.day), "AssertionError: slot ends before midnight")
	}},
	{"shop.basket", "test_merge_on_sign_in", func(j job) result {
		return failsIf(j.day < 16 && j.sometimes(2, 0), "TimeoutError: basket service did not answer")
	}},
	{"shop.legacy", "test_fax_order", func(j job) result {
		r := failsIf(j.day > 45, "ModuleNotFoundError: No module named 'fax'")
		r.absent = j.day > 50
		return r
	}},
	{"shop.basket", "test_add_item", passes},
	{"shop.basket", "test_remove_item", passes},
}
