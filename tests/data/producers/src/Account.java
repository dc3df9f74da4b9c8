package com.acme;

public class Account implements Runnable {
    static class Entry {
        int amount = 1;
    }

    int add(int amount) {
        if (amount < 0 || amount > 100) {
            return 0;
        }
        return amount + new Entry().amount;
    }

    int add(String amount) {
        return add(Integer.parseInt(amount));
    }

    public void run() {
        add(5);
    }
}
