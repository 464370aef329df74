// Package project has no code. Its tests keep the imports and the manual in order.
package project
