// Package example generates a client with oapi-codegen's default options.
package example

//go:generate ocsnap export --out openapi.json
//go:generate go tool oapi-codegen -generate types,client -package opencode -o generated/client.go openapi.json
