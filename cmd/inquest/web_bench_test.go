package main

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/inquest-ci/inquest/internal/flake"
)

// BenchmarkPages sets each page on 10,000 runs beside the same on 1,000. An upload comes
// before each request, so that nothing is answered from an earlier one's work.
func BenchmarkPages(b *testing.B) {
	pages := []string{"", "/team", "/runs", "/runs/red", "/tests", "/tests?q=case_49", "/tests/" + flake.NewTest("", "shop.module5", "test_case_250").ID, "/incidents", "/investigations", "/investigations/ID", "/repairs", "/quarantine", "/reviews", "/audit", "/settings"}
	var servers [2]*server
	var ids [2]string
	for i, runs := range []int{1000, 10_000} {
		f := newFolder(b)
		f.fill(runs)
		s := f.serve(never)
		s.request(http.MethodPost, s.API+"/v1/projects/default/uploads?run=red&branch=topic", string(benchReport(func(int) bool { return true })))
		s.request(http.MethodPost, s.API+"/v1/projects/default/quarantine/sync", "")
		servers[i], ids[i] = s, s.finish(s.post(`{"run":"red"}`, "", http.StatusAccepted)).ID
	}

	times, uploads := make([][2][]float64, len(pages)), 0
	for b.Loop() {
		for range 9 {
			for p, page := range pages {
				for i, s := range servers {
					uploads++
					s.request(http.MethodPost, fmt.Sprint(s.API, "/v1/projects/default/uploads?env=other&branch=topic&run=new", uploads), `<testsuite><testcase name="only_here"/></testsuite>`)
					start := time.Now()
					if status, body := s.request(http.MethodGet, s.API+projectPage+strings.Replace(page, "ID", ids[i], 1), ""); status != http.StatusOK {
						b.Fatalf("%s answered %d %s", page, status, body)
					}
					times[p][i] = append(times[p][i], 1000*time.Since(start).Seconds())
				}
			}
		}
	}
	worst, table := 0.0, ""
	for p, page := range pages {
		median := func(i int) float64 { return slices.Sorted(slices.Values(times[p][i]))[len(times[p][i])/2] }
		worst, table = max(worst, median(1)/median(0)), table+fmt.Sprintf("%s: %.0f and %.0f ms, %.2f; ", page, median(0), median(1), median(1)/median(0))
	}
	b.Log(table)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(worst, "worst-tenfold/page")
}
