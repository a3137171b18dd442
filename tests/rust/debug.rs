//! Debug mode.

use std::{cell::RefCell, rc::Rc};

use kernelgraph::*;
use wasm_bindgen_test::wasm_bindgen_test;

use crate::support::{assert_fails, runtime};

#[wasm_bindgen_test]
async fn reports_come_before_the_event_and_temps_last() -> Result {
    let reports = Rc::new(RefCell::new(Vec::<Report>::new()));
    let heard = reports.clone();
    let gpu = runtime().await.with_debug(move |report| heard.borrow_mut().push(report));
    let source = "@kernel fn next(@index i: u32, y: array<u32>) {\n y[i + 1] = i + 7;\n assert(i < 2); }";
    let next = gpu.kernel(source, None).await?;
    let graph = gpu.graph();
    let temp = graph.labelled_temp(Scalar::U32.into(), 3.into(), Some("later"))?;
    let node = graph.add(next.call(Call::new().arg("y", &temp).range(3))?)?;
    let executable = graph.finalize(Optimize::On).await?;

    assert_fails(gpu.submit(&executable)?.done().await, Code::Assert, "item 2");
    let [bounds, assertion] = &reports.take()[..] else { panic!("one index is outside, and one assert fails") };
    assert_eq!((bounds.kind, assertion.kind), (ReportKind::Bounds, ReportKind::Assert));
    assert_eq!(bounds.node, node);
    assert_eq!(bounds.location.as_ref().map(|location| location.line), Some(2));
    assert_eq!((&bounds.item, &bounds.index, &bounds.shape), (&Some(vec![2]), &Some(vec![3]), &Some(vec![3])));
    assert!(bounds.message.contains("temp 'later'"), "{bounds}");
    assert_eq!(temp.read::<u32>().await?, [0, 7, 8]);
    Ok(())
}
