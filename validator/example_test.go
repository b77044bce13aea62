package validator_test

import (
	"errors"
	"fmt"

	"github.com/agentcast/agentcast/validator"
)

func ExampleValidator_Validate() {
	order := validator.MustCompile(`{"id": "string", "items": [{"qty": "integer(1..)"}]}`)
	err := order.Validate([]byte(`{"items": [{"qty": 2}, {"qty": 0}]}`))
	if failure, ok := errors.AsType[*validator.Error](err); ok {
		for _, issue := range failure.Issues {
			fmt.Println(issue.Code, issue.Path, issue.Message)
		}
	}
	// Output:
	// required /id missing required field 'id'
	// range /items/1/qty field 'items[1].qty' should be at least 1, got 0
}

func ExampleCache() {
	cache := validator.NewCache(256)
	first, _ := cache.Compile([]byte(`{"name": "string"}`))
	second, _ := cache.Compile([]byte(`{"name":"string"}`))
	fmt.Printf("%v %+v\n", first == second, cache.Stats())
	// Output: true {Hits:1 Misses:1 Evictions:0}
}

func ExampleFor() {
	type Line struct {
		SKU string `json:"sku"`
		Qty int    `json:"qty" jsonschema:"minimum=1"`
	}
	v, _ := validator.For[Line]()
	fmt.Println(v.Validate([]byte(`{"qty": 0}`)))
	// Output: missing required field 'sku'; field 'qty' should be at least 1, got 0
}
