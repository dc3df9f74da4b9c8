function total(prices, discount = 0) {
  let sum = 0;
  prices.forEach((price) => {
    sum += price > 0 ? price : 0;
  });
  if (discount > 0) {
    sum -= discount;
  }
  return sum;
}

function unused() {
  return 0;
}

total([1, 2, 3]);
