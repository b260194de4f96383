import { expect, test } from 'vitest';
import { need, SHARED_GO_CACHE } from '../support/site.js';
import { factsOf } from '../support/verdict.js';

const CART = `package cart

import "strconv"

const postage = 9

type cart struct{ size int }

func parse(text string) (*cart, error) {
	size, err := strconv.Atoi(text)
	if err != nil {
		return nil, err
	}
	cart := &cart{size}
	return cart, nil
}

func total(prices []int64) (sum int64) {
	at := 0
	for at < len(prices) {
		sum += prices[at]
		at++
	}
	if sum > 1000 { return 0 }
	return sum + postage
}

func weight(size int) int {
	if size >= 0 {
		return size * 2
	}
	panic("negative")
}
`;
const TESTS = `package cart

import "testing"

func TestParse(t *testing.T) {
	if c, err := parse("3"); err != nil || c.size != 3 {
		t.Fatal(c, err)
	}
}

func TestTotal(t *testing.T) {
	sums := make(chan int64)
	go func() { sums <- total([]int64{1, 2}) }()
	if sum := <-sums; sum != 12 {
		t.Fatal(sum)
	}
}

var isReady bool

func TestRefuses(t *testing.T) {
	defer func() { isReady = recover() != nil }()
	weight(-1)
	t.Fatal("no panic")
}
`;
const NEEDS_OTHER_TEST = `package cart

import "testing"

func TestWeight(t *testing.T) {
	if weight(1) <= 0 || !isReady {
		t.Fatal()
	}
}
`;

test('`go test` names the line that never ran and the edit that survived, and nothing else', async () => {
  need('go version');
  const base = {
    'go.mod': 'module example.invalid/cart\n\ngo 1.12\n',
    'cart.go': 'package cart\n\nconst postage = 4\n',
  };
  const change = { 'cart.go': CART, 'cart_test.go': TESTS, 'weight_test.go': NEEDS_OTHER_TEST };
  const command = { test: 'go test ./...', build: '', lint: '' };
  expect((await factsOf(base, change, { checks: SHARED_GO_CACHE, command }))['test-strength']).toMatchObject({
    lines: { eligible: 12, probed: 12, unnoticed: 2 },
    gaps: [
      { id: 'unproven:cart.go:total', reason: expect.stringContaining('no test runs `0`') },
      { id: 'unproven:cart.go:weight', reason: expect.stringContaining('`size * 2` is replaced by `113`') },
    ],
  });
});
