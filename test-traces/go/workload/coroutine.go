//go:build go1.23

package main

import (
	"iter"
	"slices"
)

func init() {
	more = append(more, func() {
		next, stop := iter.Pull(slices.Values([]int{1, 2, 3}))
		defer stop()
		next()
		next()
	})
}
