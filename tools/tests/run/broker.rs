//! The C2SIM connection, against a real ActiveMQ.

use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use crate::running::Running;
use crate::{Desk, company, succeed};

const PATIENCE: Duration = Duration::from_secs(90);

/// It is configured by its address alone: one STOMP port on loopback, no JMX and no store.
struct ActiveMq {
    child: Child,
    /// A client of the test's own, which hears the reports.
    client: BufReader<TcpStream>,
}

impl ActiveMq {
    fn start(desk: &Desk, port: u16) -> Self {
        let mut java = Command::new("java");
        java.args([
            "-Xmx128m",
            "-XX:TieredStopAtLevel=1",
            "-XX:+UseSerialGC",
            "-Djava.net.preferIPv4Stack=true",
        ]);
        java.arg("-Dactivemq.home=/usr/share/activemq")
            .arg(format!("-Dactivemq.base={}", desk.path().display()));
        java.args(["-jar", "/usr/share/activemq/bin/activemq.jar", "start"]);
        java.arg(format!("broker:(stomp://127.0.0.1:{port})?useJmx=false&persistent=false"));
        let mut child =
            java.current_dir(desk.path()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        let began = Instant::now();
        let stream = loop {
            match TcpStream::connect(("127.0.0.1", port)) {
                Ok(stream) => break stream,
                Err(_) if child.try_wait().unwrap().is_none() && began.elapsed() < PATIENCE => {
                    std::thread::sleep(Duration::from_millis(50))
                }
                Err(error) => {
                    let _ = child.kill().and_then(|()| child.wait());
                    panic!("this test needs Debian's activemq: {error}")
                }
            }
        };
        stream.set_read_timeout(Some(PATIENCE)).unwrap();
        let mut broker = Self { child, client: BufReader::new(stream) };
        broker.send("CONNECT\naccept-version:1.2\nhost:localhost\n\n");
        assert!(broker.frame().starts_with("CONNECTED"));
        broker.send("SUBSCRIBE\nid:1\ndestination:/queue/reports\n\n");
        broker
    }

    fn send(&mut self, frame: &str) {
        write!(self.client.get_mut(), "{frame}\0").unwrap();
    }

    fn publish(&mut self, message: &str) {
        self.send(&format!("SEND\ndestination:/topic/C2SIM\n\n{message}"));
    }

    fn frame(&mut self) -> String {
        let mut frame = Vec::new();
        assert!(self.client.read_until(0, &mut frame).unwrap() > 0, "the broker has gone");
        String::from_utf8(frame).unwrap().trim_matches(['\n', '\0']).into()
    }

    /// The reports up to the first that has all of `words`.
    fn reports_until(&mut self, words: &[&str]) -> Vec<String> {
        let (mut reports, began) = (Vec::<String>::new(), Instant::now());
        while !reports.last().is_some_and(|last| words.iter().all(|word| last.contains(word))) {
            assert!(began.elapsed() < PATIENCE, "no report says {words:?}");
            reports.push(self.frame().split_once("\n\n").unwrap().1.into());
        }
        reports
    }
}

impl Drop for ActiveMq {
    fn drop(&mut self) {
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}

/// A move north as C2SIM, and the id of its task.
fn order(desk: &Desk, id: &str, lat: f64) -> (String, String) {
    desk.write(
        "order.xml",
        format!(r#"<opord id="{id}" to="A CO"><execution><move to="{lat},-84.5"/></execution></opord>"#),
    );
    let message = succeed(&mut desk.sortie("convert order.xml --to c2sim"));
    let task = message.split_once("<UUID>").unwrap().1[..36].to_owned();
    (message, task)
}

#[test]
fn orders_are_flown_once_and_reported_on_across_a_restart_of_the_broker() {
    let desk = Desk::new(&company(""));
    desk.write("scenario.xml", succeed(&mut desk.sortie("convert scenario.xml --to c2sim")));
    let ((first, first_task), (second, second_task)) =
        (order(&desk, "ONE", 36.55), order(&desk, "TWO", 36.54));
    let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
    let mut broker = ActiveMq::start(&desk, port);
    let sockets = succeed(Command::new("ss").arg("-Hltunp"));
    let bound: Vec<_> =
        sockets.lines().filter(|line| line.contains(&format!("pid={},", broker.child.id()))).collect();
    assert!(bound.len() == 1 && bound[0].contains(&format!(" 127.0.0.1:{port} ")), "{bound:?}");

    let link = format!("--c2sim 127.0.0.1:{port} --c2sim-reports /queue/reports");
    let mut sortie =
        Running::sortie(desk.run(&format!("--terrain flat --speed 25 --web 127.0.0.1:0 {link}")));
    sortie.line_with("C2SIM: connected");
    for message in ["<MessageBody><OrderBody>", &first, &first] {
        broker.publish(message);
    }
    let mut reports = broker.reports_until(&[&first_task, "TASKSTRT"]);

    drop(broker);
    sortie.line_with("C2SIM: no connection");
    sortie.line_with("ONE: achieved");
    let mut broker = ActiveMq::start(&desk, port);
    reports.extend(broker.reports_until(&[&first_task, "TASKCMPLT"]));
    broker.publish(&first);
    broker.publish(&second);
    reports.extend(broker.reports_until(&[&second_task, "TASKCMPLT"]));
    reports.extend(broker.reports_until(&["PositionReportContent", "<Latitude>36.5"]));

    // The console's frago can name an order that only the broker brought.
    desk.write("frago.xml", r#"<frago id="F-1" order="TWO"><move to="36.53,-84.5"/></frago>"#);
    let answer = succeed(&mut desk.sortie(&format!("send frago.xml --to {}", sortie.web_address())));
    assert!(answer.starts_with("A CO on TWO:"), "{answer}");
    broker.reports_until(&["PositionReportContent", "<Latitude>36.53"]);

    let log = sortie.interrupt();
    assert!(log.contains("refused message:1: broken XML") && !log.contains("did not reach"), "{log}");
    assert_eq!(log.matches("the order ONE is repeated").count(), 2, "{log}");
    assert_eq!(reports.iter().filter(|report| report.contains("TASKPEND")).count(), 2);
    let orders = &desk.summary()["orders"];
    let outcomes: Vec<_> =
        orders.as_array().unwrap().iter().map(|it| format!("{} {}", it["id"], it["outcome"])).collect();
    assert_eq!(outcomes, [r#""ONE" "achieved""#, r#""TWO" "achieved""#]);
}
