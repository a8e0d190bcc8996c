package config

import (
	"cmp"
	"errors"
	"strings"
)

// A Mac's size is always metal, so a slip there can be told from a type that is yet to come (H12).
var (
	macTypeForm    = newForm(`mac[a-z0-9-]*\.metal[a-z0-9-]*`, "a Mac's instance type, such as mac2.metal")
	volumeTypeForm = newForm(`standard|[a-z]{2}\d[a-z0-9-]*`, "a volume type, such as gp3")
)

// Validate refuses the prices that would never be looked up, or cannot be right.
func (p Prices) Validate(errorf func(path, format string, args ...any) error) error {
	var mistakes []error
	check := func(path string, byType map[string]float64, formOf func(name string) form) {
		for _, name := range sorted(byType) {
			plain := strings.ToLower(strings.TrimSpace(name))
			switch f := formOf(plain); {
			case !f.pattern().MatchString(plain):
				mistakes = append(mistakes, errorf(path+"."+name, "expected %s, found %.80q", f.want, name))
			case name != plain:
				mistakes = append(mistakes, errorf(path+"."+name, "AWS writes this type %q; write it so", plain))
			case byType[name] < 0:
				mistakes = append(mistakes, errorf(path+"."+name, "a price cannot be negative"))
			}
		}
	}
	check("prices.hosts", p.Hosts, func(name string) form {
		if strings.HasPrefix(name, "mac") {
			return macTypeForm
		}
		return typeForm
	})
	check("prices.volumes", p.Volumes, func(string) form { return volumeTypeForm })
	if !(p.SavingsPlanDiscount >= 0 && p.SavingsPlanDiscount < 100) {
		mistakes = append(mistakes, errorf("prices.savingsPlanDiscount", "expected a percentage below 100, such as 44"))
	}
	return errors.Join(mistakes...)
}

// usualDiscount is the most that AWS advertises for a Savings Plan on Mac hosts, which takes three years.
const usualDiscount = 44

// Discount is the percentage that a Savings Plan takes off a host.
func (p Prices) Discount() float64 { return cmp.Or(p.SavingsPlanDiscount, usualDiscount) }
