// Package english puts numbers and lists into the explorer's messages.
package english

import (
	"fmt"
	"strings"
)

// Count returns "1 write" or "2 writes".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// List separates items with commas.
func List[T fmt.Stringer](items []T) string {
	names := make([]string, len(items))
	for i, item := range items {
		names[i] = item.String()
	}
	return strings.Join(names, ", ")
}
