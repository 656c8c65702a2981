package formats

import (
	"encoding/binary"
	"slices"
	"strings"
	"time"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/logic/secret"
)

// A history file's rows may come in any order, so all are held until it ends. Each
// takes a few bytes, and each distinct test and error is held once.

// packedRows has three unsigned varints for each row: its test, its ending, and its microseconds plus one.
type packedRows []byte

func (p packedRows) add(test, ending int, duration time.Duration) packedRows {
	return binary.AppendUvarint(binary.AppendUvarint(binary.AppendUvarint(p, uint64(test)), uint64(ending)), uint64((duration + time.Microsecond).Microseconds()))
}

// rowCells are the tests and endings that rows refer to.
type rowCells struct {
	tests   dictionary[[2]string, historyTest]
	endings dictionary[endingCells, flake.Result] // without names and durations
}

type historyTest struct {
	suite, name string
	// isSteady means that steadyNames would leave it alone.
	isSteady bool
}

type endingCells struct {
	outcome, message, details, result string
	// hasNoSuite may make it a collection error, unless it is from an export.
	hasNoSuite bool
}

// dictionary numbers values by the cells that they were read from.
type dictionary[K comparable, V any] struct {
	indexes map[K]int
	values  []V
}

func (d *dictionary[K, V]) add(key K, value V) int {
	if d.indexes == nil {
		d.indexes = map[K]int{}
	}
	d.indexes[key], d.values = len(d.values), append(d.values, value)
	return len(d.values) - 1
}

func (c *rowCells) test(row *historyRow) (int, error) {
	if i, ok := c.tests.indexes[[2]string{row[colSuite], row[colTest]}]; ok {
		return i, nil
	}
	key := [2]string{strings.Clone(row[colSuite]), strings.Clone(row[colTest])} // or they would keep their whole row alive
	t := historyTest{suite: cleanName(secret.MaskName(unguarded(key[0]))), name: cleanName(secret.MaskName(unguarded(key[1])))}
	if t.name == "" {
		return 0, flake.Errorf(flake.ErrInvalid, "the test is empty: name it, or remove the row")
	}
	suite, name := flake.SteadyName(t.suite, t.name)
	t.isSteady = withoutAddresses(suite) == t.suite && withoutAddresses(name) == t.name
	return c.tests.add(key, t), nil
}

func (c *rowCells) ending(row *historyRow, ofExport bool) (int, error) {
	key := endingCells{outcome: row[colOutcome], message: row[colMessage], details: row[colErrorDetails], hasNoSuite: !ofExport && strings.TrimSpace(row[colSuite]) == ""}
	if ofExport {
		key.result = row[colResult]
	}
	if i, ok := c.endings.indexes[key]; ok {
		return i, nil
	}
	key.outcome, key.message, key.details, key.result = strings.Clone(key.outcome), strings.Clone(key.message), strings.Clone(key.details), strings.Clone(key.result)
	r, err := key.read()
	return c.endings.add(key, r), err
}

func (e endingCells) read() (r flake.Result, err error) {
	clean := func(cell string) string { return strings.TrimSpace(cleanText(unguarded(cell))) }
	message := flake.Clip(clean(e.message), maxMessageBytes)
	switch r.Outcome, err = parseOutcome(e.outcome); r.Outcome {
	case flake.Failed:
		r.Attempts = []flake.Attempt{{Outcome: flake.Failed, Message: message, Output: shorten(clean(e.details), 3*maxErrorBytes)}}
		if e.hasNoSuite && message == collectionFailure {
			r.RunError = flake.CollectionError
		}
	case flake.Skipped:
		r.Attempts = skipAttempts(message, 0)
	default:
	}
	if err == nil && e.result != "" {
		err = readResult(&r, e.result)
	}
	return r, err
}

// results unpacks some rows, and reports whether all their names are steady.
func (c *rowCells) results(rows packedRows) (results []flake.Result, areSteady bool) {
	next := func() int {
		value, length := binary.Uvarint(rows)
		rows = rows[length:]
		return int(value)
	}
	const usualRow = 4 // bytes
	results, areSteady = make([]flake.Result, 0, len(rows)/usualRow+1), true
	for len(rows) > 0 {
		t, r := c.tests.values[next()], c.endings.values[next()]
		r.Suite, r.Name, r.Position, r.Duration = t.suite, t.name, int32(len(results)), max(time.Duration(next()-1)*time.Microsecond, flake.NoDuration)
		if r.Attempts = slices.Clone(r.Attempts); r.Attempts != nil {
			r.Attempts[0].Duration = r.Duration
		}
		results, areSteady = append(results, r), areSteady && t.isSteady
	}
	return results, areSteady
}
