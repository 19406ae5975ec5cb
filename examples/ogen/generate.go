// Package example generates a client with ogen.
package example

//go:generate ocsnap export --out openapi.json
//go:generate go tool ogen -config ogen.yml -package opencode -target generated -clean openapi.json
