package views

// Page is part of a list.
type Page[T any] struct {
	Items      []T    `json:"items"`
	NextCursor string `json:"next_cursor,omitempty" doc:"Absent on the last page."`
}

// PageOf makes a page of up to limit items. Read one more than that, so that it can tell
// whether another page follows. Cursor gives the place after an item.
func PageOf[T any](items []T, limit int, cursor func(T) string) Page[T] {
	if len(items) <= limit {
		return Page[T]{Items: append([]T{}, items...)}
	}
	return Page[T]{Items: items[:limit], NextCursor: cursor(items[limit-1])}
}

// Listing is part of a list that has been searched and sorted.
type Listing[T any] struct {
	Page[T]
	Total  int `json:"total"`
	Before int `json:"before" doc:"How many are on earlier pages."`
}
