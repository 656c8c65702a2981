package com.example.shop;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Arrays;
import java.util.Map;
import java.util.Random;
import java.util.UUID;

public class Shop {
    private static final String MODE = System.getenv().getOrDefault("SHOP", "pass");
    private static final Map<String, Integer> PRICES = Map.of("tea", 450, "mug", 1200);
    private final Random random = new Random();

    public static class CheckoutException extends RuntimeException {
        CheckoutException(UUID order, Throwable cause) {
            super("order " + order + " could not be placed", cause);
        }
    }

    public int total(String... items) {
        return Arrays.stream(items).mapToInt(PRICES::get).sum();
    }

    public int discounted(int amount, int percent) {
        return amount - amount * percent / 100;
    }

    public String checkout() {
        UUID order = UUID.randomUUID();
        reserve(order);
        confirm(order);
        return "placed";
    }

    private void reserve(UUID order) {
        try {
            askInventory("reserve");
        } catch (IOException e) {
            throw new CheckoutException(order, e);
        }
    }

    private void confirm(UUID order) {
        try {
            askInventory("confirm");
        } catch (IOException e) {
            throw new CheckoutException(order, e);
        }
    }

    /** Asks a server on loopback that never answers. */
    private void askInventory(String verb) throws IOException {
        for (int n = 1 + random.nextInt(4); n > 0; n--) {
            System.out.printf("%tT.%<tL [pool-1-thread-%d] %s: waiting for a connection%n",
                    System.currentTimeMillis(), 1 + random.nextInt(8), verb);
        }
        if (MODE.equals("pass") || MODE.equals("other-function") && verb.equals("reserve")) {
            return;
        }
        ServerSocket server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
        try (server; Socket socket = new Socket(server.getInetAddress(), server.getLocalPort())) {
            if (MODE.equals("root-cause")) {
                socket.shutdownOutput();
            }
            socket.setSoTimeout(20 + random.nextInt(50));
            socket.getOutputStream().write(verb.getBytes());
            socket.getInputStream().read();
        } catch (IOException e) {
            throw new IOException("inventory at 127.0.0.1:" + server.getLocalPort() + " failed", e);
        }
    }

    public int stockLeft() {
        return MODE.equals("assert-all") ? 10 : 9;
    }

    public void releaseLocks() {
        if (MODE.equals("after-each")) {
            throw new IllegalStateException("stock lock was never released");
        }
    }

    public static void closeLedger() {
        if (MODE.equals("after-all")) {
            throw new IllegalStateException("ledger does not balance");
        }
    }
}
